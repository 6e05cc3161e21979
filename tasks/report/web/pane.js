// One body in its own scene: the source, the morph or the target.

import { BufferAttribute, BufferGeometry, Group, Mesh, Scene } from "three";
import { Ground } from "ground";
import { RigLines } from "rig";
import { paint, skinMaterial, smoothNormals } from "skin";

export class Pane {
  constructor(name, scene) {
    this.run = scene;
    this.data = scene.panes[name];
    this.element = document.getElementById(`pane-${name}`);
    this.checker = { value: false };

    const geometry = new BufferGeometry().setIndex(new BufferAttribute(this.data.faces, 1));
    for (const key of ["position", "normal", "color"]) {
      geometry.setAttribute(key, new BufferAttribute(new Float32Array(this.data.points.width), 3));
    }
    geometry.setAttribute("home", new BufferAttribute(this.data.home.read(0), 3));
    this.points = geometry.attributes.position.array;
    this.body = Object.assign(new Mesh(geometry, skinMaterial(this.checker)), { castShadow: true, frustumCulled: false });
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
      this.data.shapes[end].read(frame, this.points, (shape - own) / (end - own));
    }
    smoothNormals(this.points, this.data.faces, normal.array);
    position.needsUpdate = normal.needsUpdate = true;
    this.body.geometry.boundingSphere = null;

    const look = `${surface} ${surface === "plain" && this.data.shapes ? shape : ""}`;
    if (look !== this.look) {
      paint(color.array, this.data, this.run, surface, shape);
      color.needsUpdate = true;
      this.look = look;
    }
    this.checker.value = surface === "checker";
    this.ground.travel.fromArray(this.data.travel[frame]);
    this.rig.show(state, reshaped, this.points, normal.array);
    for (const pin of this.pins.children) pin.position.fromArray(this.points, 3 * pin.userData.vertex);
  }
}
