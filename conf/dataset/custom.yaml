# Your own files: give dataset.source=PATH and dataset.target=PATH.
name: custom  # a label for the run
source: ???  # a file, a folder of frames or a glob; bundled:NAME ships with the package
target: ???  # likewise, for what the source turns into
source_clip: null  # the glTF or FBX animation, by its full name or the part after its last |
target_clip: null  # likewise for the target
source_animation: null  # a separate glTF or FBX file whose clips drive the source's skeleton
target_animation: null  # likewise for the target
source_clips: []  # more of the source's clips for skinned.glb, by name or wildcard: [Walk,'Run*'] or ['*']
source_rest: null  # a frame in the same pose as target_rest; found if not given
target_rest: null  # a frame in the same pose as source_rest; found if not given
source_exclude: []  # parts to leave out, by the names that flows.parts lists: [Sword,'*Shield']
target_exclude: []  # likewise for the target
source_skin: true  # false ignores the rig in the file, and finds the limbs by shape and motion
target_skin: true  # likewise for the target
markers: null  # a CSV of matching vertices or points
source_up: null  # an axis such as y, +z or -x, in place of the automatic guess
target_up: null  # likewise for the target
source_forward: null  # the axis that the source faces along
target_forward: null  # likewise for the target
rig: null  # a rig file from flows.rig, perhaps edited
download_from: null  # the address where a missing folder data/NAME is published as NAME.zip
