// The skeleton, sections and cages that are drawn over a body.

import { Group, LineMaterial, LineSegments2, LineSegmentsGeometry } from "three";

const INK = 0x262321;
const CAGE = 0x2f6690;
const FAR = 1000;
const SECTION_LIFT = 0.0025; // off the surface, which would otherwise hide half of the line

// Lines between pairs of numbered points. Each style draws them once, later ones on top.
class Lines extends Group {
  constructor(ends, ...styles) {
    super();
    this.ends = ends;
    this.shape = new LineSegmentsGeometry().setPositions(new Float32Array(3 * ends.length));
    for (const { order = 1, ...style } of styles) {
      const lines = new LineSegments2(this.shape, new LineMaterial({ transparent: true, ...style }));
      this.add(Object.assign(lines, { frustumCulled: false, renderOrder: order }));
    }
  }

  move(points) {
    const { data } = this.shape.attributes.instanceStart;
    this.ends.forEach((point, end) => data.array.set(points.subarray(3 * point, 3 * point + 3), 3 * end));
    data.needsUpdate = true;
  }
}

function ringEnds(starts) {
  return starts.slice(0, -1).flatMap((start, ring) => {
    const length = starts[ring + 1] - start;
    return Array.from({ length }, (_, k) => [start + k, start + ((k + 1) % length)]).flat();
  });
}

function edgeEnds(faces) {
  const next = (corner) => faces[corner - (corner % 3) + ((corner + 1) % 3)];
  return Array.from(faces).flatMap((vertex, corner) => (vertex < next(corner) ? [vertex, next(corner)] : []));
}

export class RigLines extends Group {
  constructor(pane, parents) {
    super();
    this.pane = pane;
    const xRay = (width, order) => [
      { color: INK, linewidth: width + 2, depthTest: false, order },
      { color: 0xffffff, linewidth: width, depthTest: false, order: order + 1 },
    ];
    this.bones = new Lines(parents.flatMap((parent, joint) => (parent < 0 ? [] : [parent, joint])), ...xRay(2, 2));
    this.joints = new Lines(parents.flatMap((_, joint) => [joint, joint + parents.length]), ...xRay(5, 4));
    this.sections = new Lines(ringEnds(pane.sections.starts), { color: INK, linewidth: 1.6 });
    this.cages = pane.cages.map(({ faces }) => new Lines(edgeEnds(faces), { color: CAGE, linewidth: 1.1, depthWrite: false }));
    this.add(this.bones, this.joints, this.sections, ...this.cages);
  }

  // `reshaped` bodies have left the skeleton and cages of their frame, but sections lie on the surface.
  show({ frame, skeleton, sections, cage, shape }, reshaped, shown, points, normals) {
    this.bones.visible = this.joints.visible = skeleton && !reshaped;
    if (this.bones.visible) {
      const joints = this.pane.joints.read(frame);
      this.bones.move(joints);
      this.joints.move(Float32Array.of(...joints, ...joints.map((value) => value + 1e-4))); // a dot is a short line
    }
    this.sections.visible = sections;
    if (sections) this.sections.move(this.sectionPoints(shown, points, normals));
    this.cages.forEach((lines, side) => {
      lines.visible = cage && !reshaped && (this.cages.length === 1 || side === Math.round(shape));
      if (lines.visible) lines.move(this.pane.cages[side].points.read(frame));
    });
  }

  // Each layer has its own. Those of one that is not shown are put far away.
  sectionPoints(shown, points, normals) {
    const { faces, shares } = this.pane.sections;
    const placed = new Float32Array(shares.length);
    shares.forEach((share, i) => {
      const point = Math.floor(i / 3);
      const wedge = this.pane.faces[3 * faces[point] + (i % 3)];
      if (!shown[this.pane.layer[this.pane.vertex[wedge]]]) return placed.fill(FAR, 3 * point, 3 * point + 3);
      for (let x = 0; x < 3; x++) {
        placed[3 * point + x] += share * (points[3 * wedge + x] + SECTION_LIFT * normals[3 * wedge + x]);
      }
    });
    return placed;
  }
}
