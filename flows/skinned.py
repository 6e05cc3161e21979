"""skinned.glb, wired: the result as bones and curves."""

from functools import partial

from flows.animate import Animated
from flows.correspond import Rigged
from flows.morph_settings import MorphSettings
from flows.retarget import has_nodes
from tasks.export.outputs import SkinnedWriter
from tasks.export.own_rig import write_own_rig
from tasks.load.task import load_target_file
from tasks.model.errors import OutputError
from tasks.runtime.submit import result_of, submit_here


def skinned_writer(settings: MorphSettings, rigged: Rigged, animated: Animated) -> SkinnedWriter:
    skin = rigged.sequences[1].skin
    if animated.retargets and skin and has_nodes(rigged, 1):
        file = result_of(submit_here(load_target_file, settings.dataset))
        return partial(
            write_own_rig, file=file, skin=skin, clips=[own.clip for own in animated.retargets.clips]
        )
    raise OutputError("skinned.glb needs schedule=transfer and a rigged glTF as the target.")
