"""H.264 in MP4, as every player and editor opens it."""

import contextlib
import itertools
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from tasks.export.ownership import SIGNATURE
from tasks.model.arrays import Ints
from tasks.model.errors import OutputError
from tasks.runtime.files import atomic_file

# 4:2:0 chroma needs even sizes. Players assume BT.709, which is not ffmpeg's own default.
ENCODING = [
    *("-vf", "scale=ceil(iw/2)*2:ceil(ih/2)*2:out_color_matrix=bt709", "-pix_fmt", "yuv420p"),
    *("-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "bt709"),
    *("-c:v", "libx264", "-preset", "veryfast", "-crf", "18", "-metadata", f"comment={SIGNATURE}"),
]


def write_mp4(path: Path, frames: Iterable[Ints], fps: float) -> None:
    """`frames` are RGB images [height, width, 3] uint8 of one size. Only one is held at a time."""
    from imageio_ffmpeg import get_ffmpeg_exe

    images = map(np.asarray, frames)
    first = next(images)
    size = f"{first.shape[1]}x{first.shape[0]}"
    source = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", size, "-framerate", f"{fps:.6f}", "-i", "-"]
    with atomic_file(path) as draft, tempfile.TemporaryFile() as log:
        command = [get_ffmpeg_exe(), "-loglevel", "error", *source, *ENCODING, "-f", "mp4", f"file:{draft}"]
        encoder = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=log)
        assert encoder.stdin
        with contextlib.suppress(BrokenPipeError), encoder:  # then the encoder's own message says why
            for image in itertools.chain([first], images):
                if image.shape != (*first.shape[:2], 3) or image.dtype != np.uint8:
                    raise ValueError(f"A frame is {image.dtype} {image.shape}, not 8-bit RGB of size {size}")
                encoder.stdin.write(image.tobytes())
        if encoder.returncode:
            log.seek(0)
            reason = log.readline().decode(errors="replace").strip() or f"status {encoder.returncode}"
            raise OutputError(f"Cannot write {path}: ffmpeg failed ({reason}). Check that the disk has room.")
