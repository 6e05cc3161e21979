// How a body's surface is painted: shaded, by segment, with the checker, or as a heat map.

import { DoubleSide, MeshStandardMaterial } from "three";

const CHECKS = 30; // along the source's diagonal
const LINEAR = Float32Array.from({ length: 256 }, (_, level) => {
  const value = level / 255;
  return value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
});

// The checker is solid and fixed to the source, and its hue tells front from back and left from right.
const CHECKER = `
  #include <color_fragment>
  if (checker) {
    vec3 cell = vHome * ${CHECKS}.0 + 0.5;
    vec3 wave = clamp((abs(fract(cell * 0.5) - 0.5) - 0.25) * 4.0 / (fwidth(cell) + 1e-5), -1.0, 1.0);
    vec3 hue = 0.5 + 0.42 * cos(vec3(0.0, 2.1, 4.2) + dot(vHome, vec3(7.5, -3.0, 9.0)));
    diffuseColor.rgb = mix(hue * hue * 0.7, mix(hue, vec3(0.9), 0.75), 0.5 + 0.5 * wave.x * wave.y * wave.z);
  }`;

export function skinMaterial(checker) {
  const material = new MeshStandardMaterial({ vertexColors: true, roughness: 0.62, side: DoubleSide });
  material.onBeforeCompile = (shader) => {
    shader.uniforms.checker = checker;
    shader.vertexShader = `attribute vec3 home; varying vec3 vHome;
      ${shader.vertexShader.replace("#include <begin_vertex>", "$& \n vHome = home;")}`;
    shader.fragmentShader = `uniform bool checker; varying vec3 vHome;
      ${shader.fragmentShader.replace("#include <color_fragment>", CHECKER)}`;
  };
  return material;
}

function ramp(stops, share, channel) {
  const place = share * (stops.length - 1);
  const low = Math.min(Math.floor(place), stops.length - 2);
  return Math.round(stops[low][channel] + (place - low) * (stops[low + 1][channel] - stops[low][channel]));
}

// Fills `colors` with linear RGB for each vertex.
export function paint(colors, pane, scene, surface, shape) {
  const [from, to = from] = pane.coats;
  const heat = (column) => (vertex, channel) =>
    LINEAR[ramp(scene.scales.heat, pane.heat[2 * vertex + column] / 255, channel)];
  const plain = (vertex, channel) =>
    (1 - shape) * LINEAR[from[3 * vertex + channel]] + shape * LINEAR[to[3 * vertex + channel]];
  const segments = (vertex, channel) => LINEAR[scene.segments.colors[pane.segments[vertex]][channel]];
  const color = { plain, checker: plain, segments, distortion: heat(0), error: heat(1) }[surface];
  for (let i = 0; i < colors.length; i++) colors[i] = color((i / 3) | 0, i % 3);
}

// Area-weighted, like three's own, but several times faster on plain arrays.
export function smoothNormals(points, faces, normals) {
  normals.fill(0);
  for (let f = 0; f < faces.length; f += 3) {
    const a = 3 * faces[f], b = 3 * faces[f + 1], c = 3 * faces[f + 2];
    for (let x = 0; x < 3; x++) {
      const y = (x + 1) % 3, z = (x + 2) % 3;
      const area =
        (points[b + y] - points[a + y]) * (points[c + z] - points[a + z]) -
        (points[b + z] - points[a + z]) * (points[c + y] - points[a + y]);
      normals[a + x] += area;
      normals[b + x] += area;
      normals[c + x] += area;
    }
  }
  for (let i = 0; i < normals.length; i += 3) {
    const length = Math.sqrt(normals[i] ** 2 + normals[i + 1] ** 2 + normals[i + 2] ** 2);
    if (length === 0) normals[i + 1] = 1;
    else for (let x = 0; x < 3; x++) normals[i + x] /= length;
  }
}
