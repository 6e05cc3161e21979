"""Redraws docs/images from a real run on the bundled animals: python -m docs.make_pictures

It needs Chromium on PATH, and playwright (the `browser` dependency group).
"""

import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from flows.morph import morph
from tasks.report.task import PAGE, PREVIEW, STRIP

IMAGES = Path(__file__).with_name("images")
# Longer than the default, so that each animal is seen by itself too.
SCHEDULE = {"schedule.frames": 72, "schedule.start": 0.35, "schedule.duration": 2.2}
LARGEST_PREVIEW = 2_500_000
# Each picture's surface, its rig layers, and whether the morph stands between the inputs.
STEPS = {
    "skeleton": ("plain", ("skeleton", "sections"), False),
    "cage": ("plain", ("cage",), False),
    "segments": ("segments", ("sections",), False),
    "checker": ("checker", (), False),
    "blend": ("plain", ("skeleton", "cage"), True),
}
ZOOM = 2  # screenshots are taken this much larger, and reduced
SETTLE = "() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


def save(name: str, png: bytes, zoom: int = 1) -> None:
    Image.open(io.BytesIO(png)).convert("RGB").reduce(zoom).save(IMAGES / f"{name}.png", optimize=True)


def photograph(page: Page, halfway: int) -> None:
    page.wait_for_selector("#view[data-drawn]")
    page.fill("#frame", str(halfway))
    page.locator("#frame").blur()
    page.evaluate(SETTLE)
    save("report", page.screenshot(), ZOOM)
    page.add_style_tag(content="#reset { display: none; } .pane.wanted { box-shadow: none !important; }")
    for name, (surface, layers, blended) in STEPS.items():
        page.check(f"[value={surface}]")
        for layer in ("skeleton", "sections", "cage"):
            page.set_checked(f"[name={layer}]", layer in layers)
        if page.locator("#pane-morph").is_visible() != blended:
            page.click("#pick")
        page.evaluate(SETTLE)
        save(name, page.locator("#view").screenshot(), ZOOM)


def main() -> None:
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        raise SystemExit("Chromium is not on PATH.")
    with tempfile.TemporaryDirectory() as folder:
        result = morph(output_dir=folder, settings={"output.formats": ["npz"], **SCHEDULE})
        if (size := (result.folder / PREVIEW).stat().st_size) > LARGEST_PREVIEW:
            raise SystemExit(f"The preview takes {size:,} bytes, too many for the README. Use fewer frames.")
        shutil.copyfile(result.folder / PREVIEW, IMAGES / PREVIEW)
        save("filmstrip", (result.folder / STRIP).read_bytes())
        assert result.warp_plot
        save("timewarp", result.warp_plot)
        with sync_playwright() as driver:
            flags = ["--disable-background-networking", "--enable-unsafe-swiftshader"]
            browser = driver.chromium.launch(executable_path=chromium, args=flags)
            page = browser.new_page(
                viewport={"width": 1280, "height": 1080}, device_scale_factor=ZOOM, reduced_motion="reduce"
            )
            page.goto((result.folder / PAGE).as_uri())
            photograph(page, int(abs(result.morph.timeline.shape_weight - 0.5).argmin()))


if __name__ == "__main__":
    main()
