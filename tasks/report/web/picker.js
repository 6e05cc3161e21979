// Picking pairs of markers, and saving them as the CSV that dataset.markers reads.

import { Mesh, MeshBasicMaterial, SphereGeometry } from "three";

const SIDES = ["source", "target"];
const CLICK_PIXELS = 5; // a longer drag orbits
const BALL = new SphereGeometry(0.011, 16, 12);
const byId = (id) => document.getElementById(id);

export class Picker {
  // A marker's end has the pane's `vertex`, the input's own `number` if it is on a vertex, and perhaps a `point`.
  constructor(viewer) {
    this.viewer = viewer;
    this.made = 0;
    const [sources, targets] = SIDES.map((side) => viewer.panes[side].data.given);
    this.pairs = sources.map((source, row) => ({ ...this.newPair(), source, target: targets[row] }));
    this.open = this.newPair();

    let pressed;
    viewer.element.addEventListener("pointerdown", (event) => (pressed = event));
    viewer.element.addEventListener("pointerup", ({ clientX: x, clientY: y, button }) => {
      const still = pressed && Math.hypot(x - pressed.clientX, y - pressed.clientY) <= CLICK_PIXELS;
      if (this.active && button === 0 && still) this.pick(x, y);
    });
    byId("download").addEventListener("click", () => this.download());
  }

  newPair() {
    const color = `hsl(${Math.round(200 + 137.5 * this.made++) % 360}, 85%, 45%)`;
    return { color, material: new MeshBasicMaterial({ color }) };
  }

  toggle() {
    this.active = !this.active;
    byId("pick").setAttribute("aria-pressed", this.active);
    byId("player").classList.toggle("picking", this.active);
    byId("picker").hidden = !this.active;
    this.refresh();
  }

  pick(x, y) {
    for (const side of SIDES) {
      const pane = this.viewer.panes[side];
      const vertex = this.viewer.vertexAt(pane, x, y);
      if (vertex === undefined) continue;
      const point = Array.from(pane.data.firstFrame?.subarray(3 * vertex, 3 * vertex + 3) ?? []);
      this.open[side] = { vertex, number: pane.data.numbers[vertex], point };
    }
    if (SIDES.every((side) => this.open[side])) {
      // A vertex with two partners would be refused, so the newer pair wins.
      const clashes = (pair) => SIDES.some((side) => pair[side].number === this.open[side].number);
      this.pairs = [...this.pairs.filter((pair) => !clashes(pair)), this.open];
      this.open = this.newPair();
    }
    this.refresh();
  }

  refresh() {
    const wanted = this.open.source ? "target" : "source";
    for (const side of SIDES) {
      const { pins, element } = this.viewer.panes[side];
      element.classList.toggle("wanted", side === wanted);
      pins.clear();
      for (const pair of [...this.pairs, this.open].filter((pair) => this.active && pair[side])) {
        pins.add(Object.assign(new Mesh(BALL, pair.material), { userData: pair[side] }));
      }
    }
    byId("prompt").textContent =
      this.open.source || this.open.target
        ? `Now click the same spot on the ${wanted}.`
        : "Click a spot on the source, such as the nose or a foot, then the same on the target. Start with two or three pairs.";
    byId("markers").replaceChildren(...this.pairs.map((pair) => this.chip(pair)));
    byId("download").disabled = !this.pairs.length;
    this.viewer.show({ ...this.viewer.state });
  }

  chip(pair) {
    const [item, swatch, remove] = ["li", "i", "button"].map((tag) => document.createElement(tag));
    const text = SIDES.map((side) => pair[side].number ?? "point").join(" → ");
    swatch.className = "swatch";
    swatch.style.background = pair.color;
    remove.textContent = "×";
    remove.setAttribute("aria-label", `Remove ${text}`);
    remove.addEventListener("click", () => {
      this.pairs = this.pairs.filter((other) => other !== pair);
      this.refresh();
    });
    item.append(swatch, text, remove);
    return item;
  }

  // A side is written as points only if the run was given markers between its vertices.
  csv() {
    const numbered = (side) => this.pairs.every((pair) => pair[side].number !== null);
    const header = SIDES.flatMap((side) => (numbered(side) ? side : ["x", "y", "z"].map((axis) => `${side}_${axis}`)));
    const rows = this.pairs.map((pair) => SIDES.flatMap((side) => (numbered(side) ? pair[side].number : pair[side].point)));
    return [header, ...rows].map((cells) => `${cells.join(",")}\n`).join("");
  }

  download() {
    const link = document.createElement("a");
    link.href = `data:text/csv,${encodeURIComponent(this.csv())}`;
    link.download = byId("download").dataset.name;
    link.click();
  }
}
