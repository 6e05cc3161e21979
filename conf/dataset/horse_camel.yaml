# A galloping horse and a pacing camel. Both are generated, and ship with the package.
name: horse_camel
source: bundled:horse.npz
target: bundled:camel.npz
