import { drawCharts } from "charts";
import { Player } from "player";
import { loadTextures } from "textures";
import { unpack } from "unpack";

const byId = (id) => document.getElementById(id);

for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", async () => {
    const code = byId(button.dataset.copy);
    getSelection().selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Press Ctrl+C";
    }
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
}

const scene = await unpack(byId("layout").textContent, byId("arrays").textContent);
byId("arrays").remove();
for (const swatch of document.querySelectorAll("[data-segment]")) {
  swatch.style.background = `rgb(${scene.segments.colors[scene.segments.names.indexOf(swatch.dataset.segment)]})`;
}

let player;
const mark = drawCharts(scene, (frame) => (player ? player.seek(frame) : mark(frame)));
if (document.createElement("canvas").getContext("webgl2")) {
  scene.textures.array = await loadTextures(scene.textures.files);
  player = new Player(scene, mark);
  byId("player").dataset.state = "ready";
} else {
  byId("status").textContent = "The player needs WebGL 2, which this browser has turned off. Open preview.gif instead.";
  byId("player").dataset.state = "failed";
}
