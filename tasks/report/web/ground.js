// The floor and the lights of one pane.

import { DirectionalLight, Group, HemisphereLight, Mesh, PlaneGeometry, ShaderMaterial, ShadowMaterial, Vector2 } from "three";

const RADIUS = 1.1;

// A grid that fades with distance, and slides back under a body that travels.
const GRID = {
  vertexShader: `varying vec2 place;
    void main() { place = position.xz; gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0); }`,
  fragmentShader: `varying vec2 place; uniform vec2 travel;
    void main() {
      vec2 cell = (place + travel) * 8.0;
      vec2 away = abs(fract(cell + 0.5) - 0.5) / fwidth(cell);
      float line = 1.0 - min(min(away.x, away.y), 1.0);
      gl_FragColor = vec4(0.42, 0.39, 0.36, 0.22 * line * (1.0 - smoothstep(0.2, 0.8, length(place))));
    }`,
};

export class Ground extends Group {
  constructor() {
    super();
    this.travel = new Vector2();
    const plane = new PlaneGeometry(4 * RADIUS, 4 * RADIUS).rotateX(-Math.PI / 2);
    const flat = { transparent: true, depthWrite: false };
    const grid = new Mesh(plane, new ShaderMaterial({ ...GRID, ...flat, uniforms: { travel: { value: this.travel } } }));
    const shadow = new Mesh(plane, new ShadowMaterial({ color: 0x3b2f20, opacity: 0.2, ...flat }));
    shadow.receiveShadow = true;

    const sun = new DirectionalLight(0xfff6ea, 1.5);
    sun.position.set(0.15, 2, 0.8);
    sun.castShadow = true;
    sun.shadow.mapSize.set(1024, 1024);
    sun.shadow.radius = 3;
    Object.assign(sun.shadow.camera, { left: -RADIUS, right: RADIUS, top: RADIUS, bottom: -RADIUS, near: 0.1, far: 4 });
    this.lamp = new DirectionalLight(0xffffff, 1.15); // follows the camera, so that no side is dark
    this.add(grid, shadow, sun, this.lamp, new HemisphereLight(0xf2f5ff, 0x8a7f74, 1));
  }
}
