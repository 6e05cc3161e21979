"""glTF 2.0: the file, its animations, its scene and its materials."""
