import base64
import io
import json
import shlex
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import binary_erosion

from tasks.load.markers import read_markers
from tasks.model.markers import Markers
from tasks.report import panes
from tasks.report import task as report
from tasks.report.framing import view_of
from tasks.report.packing import STEP, Packer
from tests.inline import function_of
from tests.report.runs import HOSTILE, hues

SIDES = ("source", "target")


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        flags = ["--disable-background-networking", "--enable-unsafe-swiftshader"]
        yield driver.chromium.launch(executable_path=program, args=flags)


@pytest.fixture
def open_page(browser):
    """Every page that a test opens must log no error, and ask for nothing but itself."""
    faults = []
    context = browser.new_context(reduced_motion="reduce", offline=True)
    context.grant_permissions(["clipboard-read", "clipboard-write"])

    def opened(folder, width=900, before=None):
        page, address = context.new_page(), (folder / report.PAGE).as_uri()
        page.set_viewport_size({"width": width, "height": 900})
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("request", lambda r: r.url == address or r.url.startswith("data:") or faults.append(r.url))
        if before:
            page.add_init_script(before)
        page.goto(address)
        page.wait_for_selector("#view[data-drawn], [data-state=failed]")
        return page

    yield opened
    context.close()
    assert not faults


def seen(page, action=None):
    """The three panes as drawn after the action, without the text over them."""
    page.evaluate("""() => {
        const view = document.getElementById("view"), canvas = view.querySelector("canvas");
        window.watch ??= new MutationObserver(() => (window.drawing = canvas.toDataURL()));
        watch.observe(view, { attributeFilter: ["data-drawn"] });
        window.drawing = null;
    }""")
    action() if action else page.dispatch_event("#frame", "input")
    address = page.wait_for_function("() => window.drawing").json_value()
    picture = np.asarray(Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))), int)
    view, panes = page.locator("#view").bounding_box(), {}
    for name in ("source", "morph", "target"):
        if box := page.locator(f"#pane-{name}").bounding_box():
            x, y = round(box["x"] - view["x"]), round(box["y"] - view["y"])
            panes[name] = picture[y : y + int(box["height"]), x : x + int(box["width"])]
    return panes


def changed(before, after):
    return {name for name in before if (abs(before[name] - after[name]).max(axis=2) > 24).sum() > 40}


def click_body(page, side, pane, share):
    """On the thick of the body, this share of the way from its left to its right."""
    y, x = np.nonzero(binary_erosion(pane[..., 3] == 255, iterations=5))
    pick = np.argsort(x, kind="stable")[int(share * (len(x) - 1))]
    page.locator(f"#pane-{side}").click(position={"x": int(x[pick]), "y": int(y[pick])})


def download(page, path):
    with page.expect_download() as saved:
        page.click("#download")
    assert saved.value.suggested_filename == "markers.csv"
    saved.value.save_as(path)
    return path


def test_every_control_changes_the_picture(open_page, run):
    page, everything = open_page(run.folder), {"source", "morph", "target"}
    first = seen(page)
    middle = seen(page, lambda: page.fill("#frame", "4"))
    assert changed(first, middle) == everything
    for weight in ("0", "1"):
        assert changed(middle, seen(page, lambda w=weight: page.fill("#shape", w))) == {"morph"}
    assert not changed(middle, seen(page))

    last = middle
    for control in ("segments", "checker", "distortion", "error", "skeleton", "sections", "cage"):
        now = seen(page, lambda c=control: page.check(f"[value={c}], [name={c}]"))
        assert changed(last, now) == everything, control
        assert page.locator("#legend .scale").is_visible() == (control not in ("segments", "checker"))
        last = now

    def drag():
        page.mouse.move(400, 300)
        page.mouse.down()
        page.mouse.move(460, 300)
        page.mouse.up()

    assert changed(last, seen(page, drag)) == everything
    assert not changed(last, seen(page, lambda: page.click("#reset")))

    mark = page.get_attribute("#weights .now", "x1")
    page.click("#play")
    page.wait_for_function(
        "mark => document.querySelector('#weights .now').getAttribute('x1') != mark", arg=mark
    )


def test_picked_markers_round_trip(open_page, run, pair, deliver, tmp_path):
    page = open_page(run.folder)
    view = seen(page, lambda: page.click("#pick"))
    for share in (0.5, 0.2, 0.8, 0.8):  # the last repeats a pair, which must not give two rows
        for side in SIDES:
            click_body(page, side, view[side], share)
    assert page.locator("#markers li").count() == 3
    page.locator("#markers button").first.click()
    path = download(page, tmp_path / "markers.csv")
    assert path.read_text().startswith("source,target\n")

    # Both were picked from the rear toward the head, which ties the numbers to places on the bodies.
    markers = read_markers(path, *pair)
    for points, rig in zip((markers.source, markers.target), run.result.rigs, strict=True):
        ahead = view_of(run.result.rigs[0]).axes[0] @ rig.embedding.heading
        assert (points[1] - points[0]) @ ahead > 0.15 * rig.size

    page.click("[data-copy=rerun]")
    page.wait_for_selector("text=Copied")
    words = shlex.split(page.evaluate("navigator.clipboard.readText()"))
    assert words[:3] == ["python", "-m", "flows.morph"] and words[-1] == "dataset.markers=markers.csv"
    assert all(any(word.endswith(f"{name}.npz") for word in words) for name in HOSTILE)

    again = deliver(*pair, "schedule.frames=2", markers=path.read_text())
    page = open_page(again.folder)
    page.click("#pick")
    assert download(page, tmp_path / "again.csv").read_text() == path.read_text()
    assert page.inner_text("#rerun").count("dataset.markers") == 1


def test_a_reduced_page_says_so_and_keeps_the_inputs_own_points(open_page, run, pair, tmp_path, monkeypatch):
    monkeypatch.setattr(panes, "MOST_VERTICES", 500)
    monkeypatch.setattr(panes, "MOST_FRAMES", 5)
    *before, _, _, _ = run.given["build_scene"]
    excerpt = function_of(report.choose_excerpt)(pair, run.result.surface_map, run.result.morph)
    shapes = np.stack([run.result.vertices[np.ix_(excerpt.frames, excerpt.originals)]] * 2)
    between = [sequence.vertices[0][sequence.faces[:1]].mean(axis=1, dtype=float) for sequence in pair]
    scene = function_of(report.build_scene)(*before, excerpt, shapes, Markers(*between, np.array([1])))
    _, invocation, findings, steps, _, pictures, _ = run.given["write_report"]
    function_of(report.write_report)(
        tmp_path, invocation, findings, steps, (), replace(pictures, frames=3), scene
    )

    page = open_page(tmp_path)
    for words in ("5 of the 9 frames", "a coarser target", "preview.gif shows 3"):
        assert words in page.inner_text("#limits")
    view = seen(page, lambda: page.click("#pick"))
    for side in SIDES:
        click_body(page, side, view[side], 0.5)
    markers = read_markers(download(page, tmp_path / "markers.csv"), *pair)
    for points, given, sequence in zip((markers.source, markers.target), between, pair, strict=True):
        assert np.array_equal(points[0], given[0])
        assert (sequence.vertices[0] == points[1]).all(axis=1).any()


def test_the_player_shows_each_layer_in_its_own_look(open_page, layered):
    page = open_page(layered.folder)
    first = seen(page)
    assert hues(first["source"]) == hues(first["morph"]) == {"red", "green"}
    assert hues(first["target"]) == {"blue"}
    assert hues(seen(page, lambda: page.fill("#shape", "1"))["morph"]) == {"blue"}
    assert hues(seen(page, lambda: page.fill("#frame", "2"))["morph"]) == {"red", "green", "blue"}
    last = seen(page, lambda: page.fill("#frame", "4"))
    assert hues(last["morph"]) == {"blue"}
    for control in ("segments", "sections", "checker", "distortion", "error"):
        now = seen(page, lambda c=control: page.check(f"[value={c}], [name={c}]"))
        assert changed(last, now) == {"source", "morph", "target"}, control
        last = now
    seen(page, lambda: page.check("[value=plain]"))
    assert hues(seen(page, lambda: page.fill("#shape", "0"))["morph"]) == {"red", "green"}


def test_markers_on_a_mesh_with_seams_are_its_own_vertices(open_page, layered, tmp_path):
    page, result = open_page(layered.folder), layered.result
    view = seen(page, lambda: page.click("#pick"))
    for share in (0.2, 0.8):
        for side in SIDES:
            click_body(page, side, view[side], share)
    markers = read_markers(download(page, tmp_path / "markers.csv"), result.source, result.target)
    for points, rig in zip((markers.source, markers.target), result.rigs, strict=True):
        ahead = view_of(result.rigs[0]).axes[0] @ rig.embedding.heading
        assert (points[1] - points[0]) @ ahead > 0.15 * rig.size


def test_names_stay_text_and_a_phone_needs_no_sideways_scrolling(open_page, run):
    page = open_page(run.folder, width=360)
    assert page.locator("h1 bdi").all_inner_texts() == list(HOSTILE)
    assert HOSTILE[0] in page.title()
    assert page.locator("img").count() == 1
    page.click("#pick")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.locator("#segments tbody tr").count() == len(run.result.report["segments"])
    assert page.locator("#warp image, #warp circle, #weights polyline").count() == 4


def test_without_webgl_the_rest_of_the_page_works_and_tracks_unpack(open_page, run):
    page = open_page(run.folder, before="HTMLCanvasElement.prototype.getContext = () => null")
    assert "WebGL" in page.inner_text("#status")
    page.wait_for_selector("#warp polyline")

    # Jumps across the whole range make the differences wrap.
    frames = np.random.default_rng(0).uniform(-3.9, 3.9, (3, 40, 3)).astype(np.float32)
    packer = Packer()
    layout = json.dumps(packer.track(frames, np.random.default_rng(1).permutation(39).reshape(-1, 3)))
    read = page.evaluate(
        """async ([layout, arrays]) => {
            const track = await (await import("unpack")).unpack(layout, arrays);
            return [0, 1, 2].map((frame) => Array.from(track.read(frame)));
        }""",
        [layout, base64.b64encode(packer.finish()).decode()],
    )
    assert abs(np.reshape(read, frames.shape) - frames).max() < 0.51 * STEP
