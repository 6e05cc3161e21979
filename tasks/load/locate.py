"""Which files a path, folder or glob stands for."""

import glob
import os
import re
from collections import defaultdict
from pathlib import Path

from tasks.load.checks import bad_file

FRAME_SUFFIXES = (".obj", ".ply", ".off")
CACHE_SUFFIXES = (".pc2", ".mdd")
GLTF_SUFFIXES = (".glb", ".gltf", ".vrm", ".fbx")  # all become a glTF in memory
USD_SUFFIXES = (".usd", ".usda", ".usdc", ".usdz")
READABLE = (".npz", ".abc", *GLTF_SUFFIXES, *FRAME_SUFFIXES, *CACHE_SUFFIXES, *USD_SUFFIXES)
NUMBER = re.compile(r"(?:(?<=[._/])-)?[0-9]+")  # in walk-1 the dash is no sign, but in walk_-1 it is


def user_path(given: str | Path) -> Path:
    """Shells leave the ~ in key=~/file alone."""
    return Path(os.path.expanduser(given))  # noqa: PTH111 - Path.expanduser raises on "~draft.obj"


def suffix(path: Path) -> str:
    return path.suffix.lower()


def visible_files(paths: list[Path], suffixes: tuple[str, ...]) -> list[Path]:
    # A link to nowhere stays in, so that a frame is reported missing instead of being skipped.
    return sorted(p for p in paths if suffix(p) in suffixes and p.name[0] not in ".~" and not p.is_dir())


def locate(given: str | Path) -> tuple[list[Path], list[str]]:
    """The one file that holds the sequence, or its frames in order; and notes on what was passed over."""
    path = user_path(given)
    if path.is_file():
        return [path], []
    candidates = list(path.iterdir()) if path.is_dir() else _matches(path)
    if not candidates and not path.is_dir():
        raise _missing(path)
    caches, frames = visible_files(candidates, CACHE_SUFFIXES), visible_files(candidates, FRAME_SUFFIXES)
    if len(frames) > 1 and (not caches or _is_numbered_series(frames)):
        return _frames_in_order(path, frames)
    others = caches or visible_files(candidates, READABLE)
    if len(others) == 1:
        return others, []
    if others:
        raise bad_file(path, f"it holds several inputs: {_listed(others)}", "Name one of them.")
    raise bad_file(path, "it holds no OBJ, PLY or OFF frames", "Name the folder that holds the frames.")


def _matches(pattern: Path) -> list[Path]:
    """Folders that exist are taken literally, so that "take [2]/*.obj" works. Case is ignored."""
    root = next((folder for folder in pattern.parents if folder.is_dir()), Path())
    rest = str(pattern.relative_to(root))
    if not re.search(r"[*?[]", rest):
        return []
    for attempt in (rest.replace("[", "[[]"), rest):
        any_case = re.sub(r"(\[[^]]+\])|[a-zA-Z]", lambda m: m[1] or f"[{m[0]}{m[0].swapcase()}]", attempt)
        if found := glob.glob(any_case, root_dir=root, recursive=True):  # noqa: PTH207 - skips hidden folders
            return [root / name for name in found]
    return []


def _missing(path: Path) -> Exception:
    from difflib import get_close_matches

    if re.search(r"[*?]", str(path)):
        return bad_file(path, "no file matches this pattern", "Check the path.")
    names = [entry.name for entry in path.parent.iterdir()] if path.parent.is_dir() else []
    close = get_close_matches(path.name, names, n=1, cutoff=0.8)
    return bad_file(
        path, "no such file or folder", f"Did you mean {close[0]}?" if close else "Check the path."
    )


def _numbers(path: Path) -> tuple[int, ...]:
    return tuple(map(int, NUMBER.findall(f"{path.parent.name}/{path.stem}")))


def _series(frames: list[Path]) -> list[list[Path]]:
    """Groups of two or more files that are named alike but for their numbers."""
    groups = defaultdict(list)
    for path in frames:
        if _numbers(path):
            groups[NUMBER.split(path.stem)[0].casefold(), len(_numbers(path)), suffix(path)].append(path)
    return [group for group in groups.values() if len({_numbers(path) for path in group}) > 1]


def _takes(series: list[Path]) -> list[list[Path]]:
    """Where the last number starts over, as in take1_1, take1_2, take2_1, each run is a series of its own."""
    takes = defaultdict(list)
    for path in series:
        takes[_numbers(path)[:-1]].append(path)
    runs = [take for take in takes.values() if len(take) > 1]
    return runs if len(runs) > 1 else [series]


def _is_numbered_series(frames: list[Path]) -> bool:
    return any(len(group) > 2 for group in _series(frames))


def _frames_in_order(origin: Path, files: list[Path]) -> tuple[list[Path], list[str]]:
    frames = [p for p in files if not re.search(r"(^|[-_. ])reference$", p.stem, re.IGNORECASE)] or files
    series = _series(frames)
    if len(series) == 1 and origin.is_dir():
        series = _takes(series[0])
    if len(series) > 1 or (not series and len({suffix(path) for path in frames}) > 1):
        firsts = [group[0] for group in series] or frames
        example = re.sub("[0-9]+(?=[^0-9]*$)", "*", firsts[0].stem) + firsts[0].suffix
        raise bad_file(
            origin,
            f"it holds more than one set of frames: {_listed(firsts)}",
            f"Choose one with a quoted glob, such as '{firsts[0].parent / example}'.",
        )
    if series:
        frames = _without_copies(origin, series[0])
    else:
        from natsort import natsorted

        frames = natsorted(frames, key=lambda path: str(path).casefold())
    skipped = sorted(set(files) - set(frames))
    return frames, [f"Not read as frames: {_listed(skipped)}."] if skipped else []


def _without_copies(origin: Path, series: list[Path]) -> list[Path]:
    """In order of number. "walk_3 copy.obj" gives way to "walk_3.obj"; other ties are ambiguous."""
    by_number: dict[tuple[int, ...], Path] = {}
    for path in sorted(series, key=lambda path: len(path.stem)):
        kept = by_number.setdefault(_numbers(path), path)
        if kept != path and (
            path.stem == kept.stem or not path.stem.casefold().startswith(kept.stem.casefold())
        ):
            raise bad_file(
                origin,
                f"{kept.name} and {path.name} have the same frame number",
                "Move one away, or choose the frames with a quoted glob.",
            )
    return [by_number[number] for number in sorted(by_number)]


def _listed(paths: list[Path], most: int = 4) -> str:
    more = f" and {len(paths) - most} more" if len(paths) > most else ""
    return ", ".join(path.name for path in paths[:most]) + more
