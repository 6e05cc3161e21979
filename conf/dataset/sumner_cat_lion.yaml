# Meshes by Robert Sumner and Jovan Popović (2004), downloaded to data/ on first use.
name: sumner_cat_lion
source: data/cat-poses
target: data/lion-poses
download_from: https://people.csail.mit.edu/sumner/research/deftransfer/data
