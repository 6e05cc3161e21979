"""Which frames of the inputs a schedule uses."""

from tasks.model.errors import require
from tasks.model.schedule import ScheduleSettings
from tasks.model.sequence import MeshSequence
from tasks.model.timing import Playback


def used_frames(sequence: MeshSequence, side: str, schedule: ScheduleSettings) -> Playback:
    """The side's range, played once."""
    count = len(sequence.vertices)
    first, last = getattr(schedule, f"{side}_range") or (0, count - 1)
    require(
        last < count, f"schedule.{side}_range ends at {last}, but the {side} has frames 0 to {count - 1}."
    )
    return Playback(first, last - first + 1, float(sequence.fps))
