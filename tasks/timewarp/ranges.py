"""Which frames of the inputs a schedule uses."""

from tasks.geometry.full_size import full_size_frames, starts_with_stray_pose
from tasks.model.errors import require
from tasks.model.schedule import ScheduleSettings
from tasks.model.sequence import MeshSequence
from tasks.model.timing import Playback


def used_frames(sequence: MeshSequence, side: str, schedule: ScheduleSettings) -> Playback:
    """The side's range, played once, without the frames at its ends in which it is scaled down.

    A stray first pose plays only if the user's range asks for it.
    """
    count = len(sequence.vertices)
    first, last = getattr(schedule, f"{side}_range") or (int(starts_with_stray_pose(sequence)), count - 1)
    require(
        last < count, f"schedule.{side}_range ends at {last}, but the {side} has frames 0 to {count - 1}."
    )
    shown = full_size_frames(sequence)
    first, last = max(first, int(shown[0])), min(last, int(shown[-1]))
    require(first <= last, f"schedule.{side}_range holds only frames in which the {side} is scaled down.")
    return Playback(first, last - first + 1, float(sequence.fps))
