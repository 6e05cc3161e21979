// The player's controls, and the one state that all three panes show.

import { showScale } from "charts";
import { Picker } from "picker";
import { Viewer } from "viewer";

const byId = (id) => document.getElementById(id);
const percent = (share) => `${Math.round(100 * share)}%`;

function legendOf(surface, { distortion, error }) {
  return {
    plain: ["Drag to orbit, then scroll or pinch to zoom. Move Shape to change the body on a paused frame."],
    segments: ["Parts of the same colour are mapped to each other."],
    checker: ["The pattern is fixed to the source and carried through the map. Look for even squares on matching parts."],
    distortion: ["Largest over smallest stretch from source to target.", "1", `${distortion} or more`],
    error: ["Distance between the mapped surface and the real target, in % of its diagonal.", "0", `${error} or more`],
  }[surface];
}

export class Player {
  constructor(scene, onFrame) {
    this.scene = scene;
    this.onFrame = onFrame;
    this.state = { surface: "plain", skeleton: false, sections: false, cage: false };
    this.viewer = new Viewer(byId("view"), scene);
    const picker = new Picker(this.viewer);

    byId("frame").max = scene.frames.length - 1;
    byId("frame").addEventListener("input", ({ target }) => this.seek(target.valueAsNumber));
    byId("shape").addEventListener("input", ({ target }) => {
      this.pause();
      this.set({ shape: target.valueAsNumber });
    });
    byId("play").disabled = scene.frames.length === 1;
    byId("play").addEventListener("click", () => (this.timer ? this.pause() : this.play()));
    byId("reset").addEventListener("pointerdown", (event) => event.stopPropagation()); // or orbiting takes the click
    byId("reset").addEventListener("click", () => this.viewer.controls.reset());
    byId("pick").addEventListener("click", () => {
      this.pause();
      picker.toggle();
    });
    document.querySelector(".toolbar").addEventListener("change", ({ target }) => {
      this.set({ [target.name]: target.type === "radio" ? target.value : target.checked });
    });
    new IntersectionObserver(([{ isIntersecting }]) => (this.unseen = !isIntersecting)).observe(byId("view"));
    this.goTo(0);
    if (scene.frames.length > 1 && !matchMedia("(prefers-reduced-motion: reduce)").matches) this.play();
  }

  seek(frame) {
    this.pause();
    this.goTo(frame);
  }

  goTo(frame) {
    this.set({ frame, shape: this.scene.shape[frame] });
    this.onFrame(frame);
  }

  // In real time, skipping frames where drawing is slow. It rests while it is scrolled out of sight.
  play() {
    const { frames, fps } = this.scene;
    const perSecond = fps / (frames[1] - frames[0]);
    let place = this.state.frame;
    let before;
    const tick = (now) => {
      if (!this.unseen) place = (place + ((now - (before ?? now)) / 1000) * perSecond) % frames.length;
      before = now;
      if (Math.floor(place) !== this.state.frame) this.goTo(Math.floor(place));
      this.timer = requestAnimationFrame(tick);
    };
    this.timer = requestAnimationFrame(tick);
    byId("play").setAttribute("aria-label", "Pause");
  }

  pause() {
    cancelAnimationFrame(this.timer);
    this.timer = null;
    byId("play").setAttribute("aria-label", "Play");
  }

  set(change) {
    this.state = { ...this.state, ...change };
    const { frame, shape, surface } = this.state;
    const { frames, times, motion, scales } = this.scene;
    this.viewer.show(this.state);
    byId("frame").value = frame;
    byId("frame-text").value = frames[frame];
    byId("shape").value = shape;
    byId("shape-text").value = percent(shape);
    for (const [name, { element }] of Object.entries(this.viewer.panes)) {
      element.querySelector("span").textContent = times[name]
        ? `frame ${times[name][frame].toFixed(1)}`
        : `shape ${percent(shape)}, motion ${percent(motion[frame])}`;
    }
    const [text, ...ends] = legendOf(surface, scales);
    const scale = document.querySelector("#legend .scale");
    byId("legend-text").textContent = text;
    scale.hidden = !ends.length;
    showScale(scale, scales.heat, ...ends);
  }
}
