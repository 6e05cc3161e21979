# Meshes by Robert Sumner and Jovan Popović (2004), downloaded to data/ on first use.
name: sumner_horse_camel
source: data/horse-gallop
target: data/camel-gallop
download_from: https://people.csail.mit.edu/sumner/research/deftransfer/data
