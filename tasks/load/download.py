"""Fetching a published folder of OBJ frames."""

import logging
import tempfile
import zipfile
import zlib
from pathlib import Path

from tasks.load.locate import visible_files
from tasks.model.errors import InputError

TIMEOUT_SECONDS = 15
log = logging.getLogger(__name__)


def download_frames(url: str, folder: Path) -> None:
    """Unpack the OBJ files of the zip archive at `url` into `folder`, which appears whole or not at all."""
    import pooch

    log.info("Downloading %s", url)
    pooch.get_logger().setLevel(logging.WARNING)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=f".{folder.name}-", dir=folder.parent) as scratch:
            unpacked = pooch.retrieve(
                url,
                known_hash=None,  # the authors publish none
                fname="frames.zip",
                path=scratch,
                downloader=pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS),
                processor=pooch.Unzip(),
            )
            frames = visible_files([Path(name) for name in unpacked], (".obj",))
            if not frames:
                raise zipfile.BadZipFile("the archive holds no OBJ files")
            frames[0].parent.rename(folder)
    except (OSError, zipfile.BadZipFile, zlib.error) as error:
        if folder.is_dir() and any(folder.iterdir()):
            return  # another run has just fetched it
        status = getattr(getattr(error, "response", None), "status_code", None)
        reason = f"HTTP {status}" if status else getattr(error, "strerror", None) or type(error).__name__
        raise InputError(
            f"{folder}: the folder is missing, and its download failed ({reason}). "
            f"Fetch {url} yourself, and put its OBJ files in {folder.resolve()}."
        ) from error
