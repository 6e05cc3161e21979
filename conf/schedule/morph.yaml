# Shape and motion both pass from the source's to the target's.
shape: null  # a fixed shape weight, from 0 (source) to 1 (target); null goes from 0 to 1
motion: null  # a fixed motion weight, likewise
shape_keys: null  # a curve instead: [[seconds,weight],[seconds,weight],...]
motion_keys: null  # likewise
start: 0.0  # seconds before the weights begin to change
duration: null  # seconds that they take; null is until the last frame
easing: smooth  # how they change, also from key to key: linear, smooth, smoother, ease_in or ease_out
frames: null  # length of the result; null keeps the clips near their own pace
fps: null  # rate of the result; null is the source's
frame_for_frame: false  # play the source once, however short it is
source_range: null  # [first,last] frames of the source to use, counted from 0
target_range: null  # likewise
sweep: 0.0  # 0 changes the whole body at once; towards 1 the change runs through it as a front
sweep_from: null  # the limb that changes first; null is the head
true_size: false  # keep the target's own size instead of matching it to the source's
plant_feet: true  # hold planted feet still, and keep the body above the ground
