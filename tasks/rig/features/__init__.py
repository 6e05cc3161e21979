"""The eyes, ears, mouth and borders of one character, whatever they are made of."""
