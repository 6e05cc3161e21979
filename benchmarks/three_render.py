"""Renders the shots of rendered_ends.py with three.js in Chromium, under a sky and a sun."""

import base64
import os
import shutil
from pathlib import Path
from typing import Any


def render_in_three(shots: list[dict[str, Any]]) -> None:
    from playwright.sync_api import sync_playwright

    library = (Path(os.environ["MESHMORPH_NODE_MODULES"]) / "three").absolute().as_uri()
    flags = [
        "--disable-background-networking",
        "--enable-unsafe-swiftshader",
        "--allow-file-access-from-files",
    ]
    with sync_playwright() as driver:
        program = shutil.which("chromium") or shutil.which("chromium-browser")
        page = driver.chromium.launch(executable_path=program, args=flags).new_page()
        faults: list[str] = []
        page.on("console", lambda message: faults.append(message.text) if message.type == "error" else None)
        page.goto(f"{Path(__file__).with_suffix('.html').absolute().as_uri()}#{library}")
        for shot in shots:
            pictures = page.evaluate("shot => render(shot)", shot | {"file": Path(shot["file"]).as_uri()})
            for camera, picture in zip(shot["cameras"], pictures, strict=True):
                Path(camera["out"]).write_bytes(base64.b64decode(picture.partition(",")[2]))
        if faults:
            raise RuntimeError(f"three.js logged errors: {faults}")
