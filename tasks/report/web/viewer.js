// Draws the three panes on one canvas, through one camera that the user orbits.

import { OrbitControls, PerspectiveCamera, Raycaster, Vector2, Vector3, WebGLRenderer } from "three";
import { Pane } from "pane";

const DISTANCE = 3.2;
const PITCH = 0.23;
const FILL = 0.88; // of a pane

export class Viewer {
  constructor(element, scene) {
    this.element = element;
    this.renderer = new WebGLRenderer({ canvas: element.querySelector("canvas"), antialias: true, alpha: true });
    this.renderer.shadowMap.enabled = true;
    this.panes = Object.fromEntries(Object.keys(scene.panes).map((name) => [name, new Pane(name, scene)]));
    this.camera = new PerspectiveCamera(30, 1, 0.02, 40);
    this.controls = new OrbitControls(this.camera, element);
    Object.assign(this.controls, { minDistance: 0.3, maxDistance: 10, enableZoom: false });
    this.frameAll(Object.values(scene.panes).flatMap((pane) => pane.outline), scene.yaw);

    // The wheel scrolls the page until the player has been touched.
    element.addEventListener("pointerdown", () => (this.controls.enableZoom = true), { capture: true });
    element.addEventListener("pointerleave", () => (this.controls.enableZoom = false));
    this.controls.addEventListener("change", () => this.redraw());
    this.renderer.domElement.addEventListener("webglcontextrestored", () => this.redraw());
    const sizes = new ResizeObserver(() => this.redraw());
    for (const pane of Object.values(this.panes)) sizes.observe(pane.element);
  }

  // Aims at the middle of these points, and notes the tangents of the angles that they span.
  frameAll(points, yaw) {
    const { camera, controls } = this;
    controls.target.set(0, Math.max(...points.map(([, height]) => height)) / 2, 0);
    camera.position.setFromSphericalCoords(DISTANCE, Math.PI / 2 - PITCH, yaw).add(controls.target);
    controls.update();
    controls.saveState();
    camera.updateMatrixWorld();
    const seen = points.map((point) => new Vector3(...point).applyMatrix4(camera.matrixWorldInverse));
    this.span = ["x", "y"].map((axis) => Math.max(...seen.map((point) => Math.abs(point[axis] / point.z))) / FILL);
  }

  show(state) {
    this.state = state;
    this.redraw();
  }

  redraw() {
    this.pending ??= requestAnimationFrame(() => this.draw());
  }

  draw() {
    this.pending = null;
    const { renderer, state } = this;
    const whole = this.element.getBoundingClientRect();
    const ratio = Math.min(devicePixelRatio, 2);
    const size = [whole.width, whole.height, ratio];
    if (String(size) !== String(this.size)) renderer.setDrawingBufferSize(...size);
    this.size = size;
    renderer.setScissorTest(false);
    renderer.clear();
    renderer.setScissorTest(true);
    for (const pane of Object.values(this.panes)) {
      if (pane.state !== state) pane.show(state);
      const box = pane.element.getBoundingClientRect();
      if (!box.width) continue;
      const port = [box.left - whole.left, whole.bottom - box.bottom, box.width, box.height];
      renderer.setViewport(...port);
      renderer.setScissor(...port);
      this.fit(box);
      pane.ground.lamp.position.subVectors(this.camera.position, this.controls.target);
      renderer.render(pane.scene, this.camera);
    }
    this.element.dataset.drawn = Number(this.element.dataset.drawn ?? 0) + 1;
  }

  fit(box) {
    this.camera.aspect = box.width / box.height;
    this.camera.fov = (360 / Math.PI) * Math.atan(Math.max(this.span[0] / this.camera.aspect, this.span[1]));
    this.camera.updateProjectionMatrix();
  }

  // The pane's vertex under this place in the window, if any.
  vertexAt(pane, x, y) {
    const box = pane.element.getBoundingClientRect();
    if (x < box.left || x >= box.right || y < box.top || y >= box.bottom) return undefined;
    this.fit(box);
    const caster = new Raycaster();
    caster.setFromCamera(new Vector2((2 * (x - box.left)) / box.width - 1, 1 - (2 * (y - box.top)) / box.height), this.camera);
    const [hit] = caster.intersectObject(pane.body, false);
    const away = (vertex) => hit.point.distanceTo(new Vector3().fromArray(pane.points, 3 * vertex));
    return hit && [hit.face.a, hit.face.b, hit.face.c].map((wedge) => pane.data.vertex[wedge]).sort((one, other) => away(one) - away(other))[0];
  }
}
