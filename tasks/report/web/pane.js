// One body in its own scene: the source, the morph or the target.

import { BufferAttribute, BufferGeometry, Group, Mesh, Scene } from "three";
import { Ground } from "ground";
import { Normals } from "normals";
import { RigLines } from "rig";
import { lookColors, lookTexels, paint, skinMaterial } from "skin";

// A reshaped body is only a mix of two, whose layers may cross anywhere. So the lesser is drawn this far back.
const BEHIND = 0.012;

// Rows of `width` values.
function gather(values, rows, width, result = new Float32Array(width * rows.length)) {
  for (let row = 0, at = 0; row < rows.length; row++) {
    for (let x = 0; x < width; x++) result[at++] = values[width * rows[row] + x];
  }
  return result;
}

export class Pane {
  constructor(name, scene) {
    this.run = scene;
    this.data = scene.panes[name];
    this.element = document.getElementById(`pane-${name}`);
    const { faces, vertex, layer, home, looks } = this.data;
    const [from, to = from] = looks;

    const geometry = new BufferGeometry().setIndex(new BufferAttribute(faces, 1));
    const add = (key, values) => geometry.setAttribute(key, new BufferAttribute(values, values.length / vertex.length));
    for (const key of ["position", "normal", "color"]) add(key, new Float32Array(3 * vertex.length));
    add("home", gather(home.read(0), vertex, 3));
    add("layer", gather(layer, vertex, 1));
    add("lastColor", lookColors(to));
    add("texel", lookTexels(from, scene.textures.wraps));
    add("lastTexel", lookTexels(to, scene.textures.wraps));
    this.points = new Float32Array(this.data.points.width);
    this.normals = new Normals(this.data);
    this.body = Object.assign(new Mesh(geometry, skinMaterial(scene.textures.array)), { castShadow: true, frustumCulled: false });
    this.ground = new Ground();
    this.rig = new RigLines(this.data, scene.parents);
    this.pins = new Group();
    this.scene = new Scene().add(this.body, this.ground, this.rig, this.pins);
  }

  show(state) {
    this.state = state;
    const { position, normal, color } = this.body.geometry.attributes;
    const { frame, shape, surface } = state;
    const own = this.run.shape[frame];
    const reshaped = Boolean(this.data.shapes) && shape !== own;
    this.data.points.read(frame, this.points);
    if (reshaped) {
      const end = shape > own ? 1 : 0;
      const originals = gather(this.points, this.data.originals, 3);
      this.data.shapes[end].read(frame, originals, (shape - own) / (end - own));
      gather(originals, this.data.originalOf, 3, this.points);
    }
    gather(this.points, this.data.vertex, 3, position.array);
    this.normals.fill(normal.array, position.array);
    position.needsUpdate = normal.needsUpdate = true;
    this.body.geometry.boundingSphere = null;

    if (surface !== this.surface) {
      paint(color.array, this.data, this.run, surface);
      color.needsUpdate = true;
      this.surface = surface;
    }
    const layered = Boolean(this.data.shapes && this.run.shown);
    const shown = !layered ? [true, true] : reshaped ? [shape < 1, shape > 0] : this.run.shown[frame];
    const { uniforms } = this.body.material.userData;
    uniforms.checker.value = surface === "checker";
    uniforms.ownLook.value = surface === "plain";
    uniforms.fade.value = shape;
    uniforms.shown.value = shown.map(Number);
    uniforms.behind.value = [shape >= 0.5, shape < 0.5].map((lesser) => (layered && reshaped && lesser ? BEHIND : 0));
    this.ground.travel.fromArray(this.data.travel[frame]);
    this.rig.show(state, reshaped, shown, position.array, normal.array);
    for (const pin of this.pins.children) pin.position.fromArray(this.points, 3 * pin.userData.vertex);
  }
}
