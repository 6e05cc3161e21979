# The motion changes and the source's shape stays.
shape: 0
