import json
import shlex
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tasks.model.correspondence import UnpairedLimb
from tasks.model.report import Invocation, Measured
from tasks.report import map_quality, rays
from tasks.report import task as report
from tasks.report.glossary import TERMS, quality_rows
from tasks.report.remedies import remedies
from tasks.report.summary import command_line
from tests.inline import function_of


def test_report_json_describes_the_run(run):
    summary = json.loads((run.folder / report.SUMMARY).read_text(), parse_constant=pytest.fail)
    assert summary == run.result.report
    assert (summary["format"], summary["version"], summary["morph"]["frames"]) == ("meshmorph-report", 1, 9)
    skeleton = run.result.rigs[0].embedding.skeleton
    assert [row["name"] for row in summary["segments"]] == list(skeleton.names[: skeleton.bones])
    plain = {(row["class"], row["method"]) for row in summary["segments"] if not row["exception"]}
    assert plain == {(1, "quad_domain"), (2, "template_fit")}
    assert 0.5 <= summary["pairing"]["confidence"] <= 1 and summary["pairing"]["runner_up"]
    assert summary["quality"]["cage_error"] == max(cage["error"] for cage in summary["cages"].values())
    assert summary["quality"]["source_end_error"] < 0.01
    assert set(summary["quality"]) == set(TERMS) | {term.baseline for term in TERMS.values() if term.baseline}


def test_trouble_is_named_with_a_remedy(run, tmp_path):
    sequences, proxies, rigs, pairing, segments, surface_map, fit, *others = run.given["gather_findings"]
    spare = UnpairedLimb("tail", 7, (0.0, 1.5, -2.0)), UnpairedLimb("upper front limb", 9, (0.0, 2.0, 2.0))
    pairing = replace(pairing, confidence=0.55, runner_up="head to the target's tail", unpaired=((), spare))
    segments = (replace(segments[0], exception="It has a handle."),)
    findings = function_of(report.assess)(
        sequences,
        proxies,
        rigs,
        pairing,
        segments,
        surface_map,
        Measured(fit.figures | {"flipped": 9}),
        *others,
    )
    written = function_of(report.write_report)(
        tmp_path, Invocation(("a", "b"), ()), findings, {}, [["Twice."], ["Twice."]]
    )

    assert written.paths == tuple(tmp_path.glob("[!.]*")) == (tmp_path / "report.json",)
    warnings = written.summary["warnings"]
    for words in (
        "55% sure",
        "target's tail",
        "target has 2 limbs",
        "tail, at vertex 7 (0, 1.5, -2)",
        "Flipped area is high: 9.00%",
    ):
        assert [bool(warning["remedy"]) for warning in warnings if words in warning["text"]] == [True]
    for words in ("root: It has a handle.", "Twice."):
        assert [warning["remedy"] for warning in warnings if words in warning["text"]] == [""]


def test_what_nobody_sees_raises_no_warning(run, layered):
    """Half of a layered mesh is hidden, and two stills have to slide from one stance into the other."""
    assert run.result.report["waived"] == ["target_end_pixels"]
    assert any("finest facets" in note["text"] for note in run.result.report["warnings"])
    *before, fit, looks, morph, motion, planting = layered.given["gather_findings"]
    fit = Measured(fit.figures | {"flipped": 9, "target_gap_p99": 9})
    looks = dict.fromkeys(looks, 0.0) | {"cracks": 9}
    motion = replace(motion, result=replace(motion.result, sliding=9))
    findings = function_of(report.assess)(*before, fit, looks, morph, motion, planting)
    assert {"flipped", "target_gap_p99", "foot_sliding"} <= set(findings.waived)
    high = [advice.text for advice in findings.warnings if "high" in advice.text or "slid" in advice.text]
    assert high == ["Inside shown is high: 9.00% of the pixels, where the limit is 0.30."]


def test_the_remedy_for_a_jump_at_the_end_removes_it(deliver, pair):
    def jumps(summary):
        return [warning for warning in summary["warnings"] if warning["text"].startswith("Jump")]

    quick = "schedule.frames=2", "output.report=false"
    (warning,) = jumps(deliver(*pair, *quick, "parameterize.refine=false").result.report)
    settings = [word.strip(",") for word in warning["remedy"].split() if "=" in word]
    assert not jumps(deliver(*pair, *quick, *settings).result.report)


def test_every_limit_has_its_remedy(run):
    limited = {key for key, term in TERMS.items() if term.limit is not None}
    known = remedies(False, False, run.result.morph.timeline)
    assert set(known) == limited and all(known.values())


def test_without_open3d_a_run_says_which_figures_it_lacks(deliver, pair, run, monkeypatch):
    def broken():
        raise rays.NoOpen3DError from ImportError("libGL.so.1")

    monkeypatch.setattr(rays, "_core", broken)
    summary = deliver(*pair, "schedule.frames=2", "output.report=false").result.report
    assert set(run.result.quality) - set(summary["quality"]) == set(map_quality.NEED_OPEN3D)
    warning = summary["warnings"][0]
    assert all(word in warning["text"] for word in ("libGL.so.1", *map_quality.NEED_OPEN3D))
    assert "libgl1" in warning["remedy"]


def test_feet_are_judged_against_the_inputs():
    verdicts = [
        quality_rows({"foot_sliding": 5, "input_foot_sliding": own})[0]["verdict"] for own in (1, 4.8)
    ]
    assert verdicts == ["high", "good"]


@given(st.text(min_size=1))
def test_the_command_survives_a_shell_and_spares_the_old_folder(path):
    invocation = Invocation(("a", "b"), (f"dataset.source={path}", "output.dir=old", "output.formats=[npz]"))
    assert shlex.split(command_line(invocation))[3:] == [f"dataset.source={path}", "output.formats=[npz]"]
