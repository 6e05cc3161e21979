// Shading normals that keep the inputs' hard edges. tasks/model/report.py describes the wedges.

export class Normals {
  constructor(pane) {
    this.pane = pane;
    this.sums = new Float32Array(3 * (pane.groups.reduce((most, group) => Math.max(most, group), 0) + 1));
  }

  // Each smoothing group's is the mean of its triangles', by area and share. A wedge mixes those of its groups.
  fill(normals, points) {
    const { faces, groups, shares, vertex } = this.pane;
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
    const sums = this.sums.fill(0);
    for (let i = 0; i < groups.length; i++) {
      const wedge = 3 * (i % vertex.length);
      for (let x = 0; x < 3; x++) sums[3 * groups[i] + x] += shares[i] * normals[wedge + x];
    }
    normalize(sums);
    normals.fill(0);
    for (let i = 0; i < groups.length; i++) {
      const wedge = 3 * (i % vertex.length);
      for (let x = 0; x < 3; x++) normals[wedge + x] += shares[i] * sums[3 * groups[i] + x];
    }
    normalize(normals, 1);
  }
}

// A vector without length gets this much in y.
function normalize(vectors, otherwise = 0) {
  for (let i = 0; i < vectors.length; i += 3) {
    const length = Math.sqrt(vectors[i] ** 2 + vectors[i + 1] ** 2 + vectors[i + 2] ** 2);
    if (length === 0) vectors[i + 1] = otherwise;
    else for (let x = 0; x < 3; x++) vectors[i + x] /= length;
  }
}
