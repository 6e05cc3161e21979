"""report.json. Keys may be added within a format version, but are never renamed or given a new meaning."""

import shlex
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from tasks.model.report import Advice, Findings, Invocation
from tasks.report.glossary import score

FORMAT_VERSION = 1


def command_line(invocation: Invocation, without: tuple[str, ...] = ()) -> str:
    """For a POSIX shell. It leaves out output.dir, so that running it replaces nothing."""
    dropped = ("output.dir", *without)
    words = [word for word in invocation.overrides if word.partition("=")[0].lstrip("+") not in dropped]
    return " ".join([invocation.program, *map(shlex.quote, words)])


def summarize(
    invocation: Invocation, findings: Findings, notes: Iterable[str], steps: dict[str, dict[str, float]]
) -> dict[str, Any]:
    pairing, sides = findings.pairing, ("source", "target")
    names = dict(zip(sides, invocation.names, strict=True))
    return {
        "format": "meshmorph-report",
        "version": FORMAT_VERSION,
        "command": command_line(invocation),
        **{side: {"name": names.get(side, side), **size} for side, size in findings.sizes.items()},
        "steps": steps,
        "quality": findings.quality,
        "waived": list(findings.waived),
        "score": score(findings.quality, findings.waived),
        "warnings": [asdict(advice) for advice in dict.fromkeys((*findings.warnings, *map(Advice, notes)))],
        "pairing": {
            "confidence": round(pairing.confidence, 4),
            "runner_up": pairing.runner_up,
            "limbs": list(findings.limbs),
            "unpaired": dict(zip(sides, map(len, pairing.unpaired), strict=True)),
            "by_rig": dict(zip(sides, pairing.by_rig, strict=True)),
            "unpaired_limbs": {
                side: list(map(asdict, limbs)) for side, limbs in zip(sides, pairing.unpaired, strict=True)
            },
        },
        "parts": {
            side: [{**asdict(part), "binding": part.binding.name} for part in parts]
            for side, parts in zip(sides, findings.parts, strict=True)
        },
        "cages": {
            side: {
                "vertices": cage.vertices,
                "error": round(float(cage.errors[-1]), 4),
                "errors": [round(float(error), 4) for error in cage.errors],
                "outside": int(cage.outside),
            }
            for side, cage in zip(sides, findings.cages, strict=True)
        },
        "segments": [
            {
                "name": segment.name,
                "branches": int(segment.branches),
                "class": int(segment.kind),
                "method": segment.method.value,
                "patches": int(segment.patches),
                "error": round(float(segment.error), 4),
                "exception": segment.exception or None,
            }
            for segment in findings.segments
        ],
    }
