// How a body's surface is painted: in its own look, by segment, with the checker, or as a heat map.

import { DoubleSide, MeshStandardMaterial } from "three";

const CHECKS = 30; // along the source's diagonal
const LINEAR = Float32Array.from({ length: 256 }, (_, level) => {
  const value = level / 255;
  return value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
});
const WRAPS = [10497, 33071, 33648]; // glTF's codes for repeat, clamp and mirror

const VARYINGS = "varying vec3 vHome, vLastColor; centroid varying vec4 vTexel, vLastTexel;";

// A layer that is not shown is put outside the view. One that is `behind` keeps its place in the picture.
const PLACE = `
  #include <project_vertex>
  vHome = home; vLastColor = lastColor; vTexel = texel; vLastTexel = lastTexel;
  mvPosition.xyz += behind[int(layer)] * normalize(mvPosition.xyz);
  gl_Position = shown[int(layer)] > 0.0 ? projectionMatrix * mvPosition : vec4(2.0, 2.0, 2.0, 1.0);`;

// A texel is u, v, the number of the image or -1, and its two wraps.
const SAMPLE = `
  vec3 sampled(vec4 texel) {
    vec2 wrap = vec2(int(texel.w + 0.5) % 3, int(texel.w + 0.5) / 3), uv = vec2(texel.x, 1.0 - texel.y);
    vec2 inset = 0.5 / vec2(textureSize(images, 0).xy);
    uv = mix(uv, 1.0 - abs(mod(uv, 2.0) - 1.0), step(1.5, wrap));
    uv = mix(uv, clamp(uv, inset, 1.0 - inset), step(0.5, wrap));
    return mix(vec3(1.0), texture(images, vec3(uv, texel.z)).rgb, step(-0.5, texel.z));
  }`;

// The checker is solid and fixed to the source, and its hue tells front from back and left from right.
const COLOR = `
  #include <color_fragment>
  if (ownLook) diffuseColor.rgb = mix(diffuseColor.rgb * sampled(vTexel), vLastColor * sampled(vLastTexel), fade);
  if (checker) {
    vec3 cell = vHome * ${CHECKS}.0 + 0.5;
    vec3 wave = clamp((abs(fract(cell * 0.5) - 0.5) - 0.25) * 4.0 / (fwidth(cell) + 1e-5), -1.0, 1.0);
    vec3 hue = 0.5 + 0.42 * cos(vec3(0.0, 2.1, 4.2) + dot(vHome, vec3(7.5, -3.0, 9.0)));
    diffuseColor.rgb = mix(hue * hue * 0.7, mix(hue, vec3(0.9), 0.75), 0.5 + 0.5 * wave.x * wave.y * wave.z);
  }`;

export function skinMaterial(images) {
  const material = new MeshStandardMaterial({ vertexColors: true, roughness: 0.62, side: DoubleSide });
  const uniforms = { images: { value: images }, checker: {}, ownLook: {}, fade: {}, shown: {}, behind: {} };
  material.userData.uniforms = uniforms;
  material.onBeforeCompile = (shader) => {
    Object.assign(shader.uniforms, uniforms);
    shader.vertexShader = `attribute vec3 home, lastColor; attribute vec4 texel, lastTexel; attribute float layer;
      uniform float shown[2], behind[2]; ${VARYINGS}
      ${shader.vertexShader.replace("#include <project_vertex>", PLACE)}`;
    shader.fragmentShader = `uniform bool checker, ownLook; uniform float fade; uniform sampler2DArray images;
      ${VARYINGS} ${SAMPLE}
      ${shader.fragmentShader.replace("#include <color_fragment>", COLOR)}`;
  };
  return material;
}

// Linear RGB for each wedge. The page holds each channel by itself, which packs better.
export function lookColors({ colors }) {
  return Float32Array.from(colors, (_, i) => LINEAR[colors[((i % 3) * colors.length) / 3 + ((i / 3) | 0)]]);
}

export function lookTexels({ colors, texels }, wraps) {
  const result = new Float32Array((4 * colors.length) / 3);
  const codes = wraps.map(([u, v]) => WRAPS.indexOf(u) + 3 * WRAPS.indexOf(v));
  for (let wedge = 0; 4 * wedge < result.length; wedge++) {
    const texel = texels?.subarray(3 * wedge, 3 * wedge + 3) ?? [0, 0, -1];
    result.set(texel, 4 * wedge);
    result[4 * wedge + 3] = codes[texel[2]] ?? 0;
  }
  return result;
}

function ramp(stops, share, channel) {
  const place = share * (stops.length - 1);
  const low = Math.min(Math.floor(place), stops.length - 2);
  return Math.round(stops[low][channel] + (place - low) * (stops[low + 1][channel] - stops[low][channel]));
}

// Fills `colors` with linear RGB for each wedge.
export function paint(colors, pane, scene, surface) {
  const heat = (column) => (vertex, channel) => ramp(scene.scales.heat, pane.heat[2 * vertex + column] / 255, channel);
  const segments = (vertex, channel) => scene.segments.colors[pane.segments[vertex]][channel];
  const color = { segments, distortion: heat(0), error: heat(1) }[surface];
  if (!color) colors.set(lookColors(pane.looks[0]));
  else for (let i = 0; i < colors.length; i++) colors[i] = LINEAR[color(pane.vertex[(i / 3) | 0], i % 3)];
}
