import json
from pathlib import Path

from prefect import flow, unmapped

from flows.comparison import Shown
from tasks.runtime.files import write_text
from tasks.runtime.flow import recorded, run_flow
from tasks.runtime.shared import shared
from tasks.runtime.submit import by_frames, frames_of, named, result_of, submit_here
from tasks.runtime.tally import current_tally
from tests.runtime.toy.task import model, pose, save


@flow(name="toy")
@recorded
def toy_flow(settings):
    folder = Path(settings.output.dir)
    body = result_of(named(model, "body").submit(settings.size))
    poses = named(pose, by_frames("frame")).map(
        settings.runner.batches(settings.frames), *map(unmapped, (shared(body), settings.gain, settings.gate))
    )
    result_of(submit_here(save, folder / "poses.npy", frames_of(poses)))
    write_text(folder / "report.json", json.dumps({"steps": current_tally().steps(last="report")}))
    return Shown(folder, {"gain": settings.gain})


def toy(settings, job=""):
    return run_flow(toy_flow, f"{Path.cwd().name} {job}".strip(), settings)
