"""report.html: the template in web/, with its style, scripts and data inside it."""

import base64
from pathlib import Path
from typing import Any

import jinja2

from tasks.model.report import Invocation, Pictures, Scene
from tasks.report.findings import SURE
from tasks.report.glossary import LOOK_TERMS, MAP_TERMS, MOTION_TERMS, quality_rows
from tasks.report.summary import command_line

SOURCES = Path(__file__).with_name("web")
MARKER_FILE = "markers.csv"
GROUPS = {"The look": LOOK_TERMS, "The map": MAP_TERMS, "The animation": MOTION_TERMS}


def data_address(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def render_page(invocation: Invocation, summary: dict[str, Any], scene: Scene, pictures: Pictures) -> str:
    modules = {path.stem: path for path in sorted(SOURCES.glob("*.js"))} | {
        "three": SOURCES / "three/three.min.js"
    }
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(SOURCES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report.html").render(
        run=summary,
        sure=summary["pairing"]["confidence"] >= SURE,
        figures={
            title: quality_rows(summary["quality"], summary["waived"], terms)
            for title, terms in GROUPS.items()
        },
        marker_file=MARKER_FILE,
        rerun=f"{command_line(invocation, without=('dataset.markers',))} dataset.markers={MARKER_FILE}",
        strip=data_address("image/png", pictures.strip),
        previewed=pictures.frames,
        scene=scene,
        arrays=base64.b64encode(scene.arrays).decode(),
        imports={name: data_address("text/javascript", path.read_bytes()) for name, path in modules.items()},
    )
