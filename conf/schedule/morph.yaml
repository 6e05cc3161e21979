# Shape and motion both pass from the source's to the target's.
