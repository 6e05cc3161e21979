# The shape changes and the source's motion stays.
motion: 0
