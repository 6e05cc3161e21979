// Reads the arrays that tasks/report/packing.py wrote.

const KINDS = { uint8: Uint8Array, uint16: Uint16Array, uint32: Uint32Array, float32: Float32Array };

// Moving points, kept as 16-bit integers until a frame is asked for.
class Track {
  constructor({ back, planes, frames, step }) {
    this.step = step;
    this.width = 3 * back.length;
    this.values = new Int16Array(frames * this.width);
    const { values, width } = this;
    const moved = new Int16Array(width);
    for (let frame = 0, at = 0; frame < frames; frame++) {
      for (let i = 0; i < width; i++, at++) {
        const folded = planes[at] | (planes[values.length + at] << 8);
        moved[i] = ((folded >> 1) ^ -(folded & 1)) + (i < 3 ? 0 : moved[i - 3 * back[(i / 3) | 0]]);
        values[at] = moved[i] + (frame ? values[at - width] : 0);
      }
    }
  }

  // Moves `points` this share of the way to where they are in the frame.
  read(frame, points = new Float32Array(this.width), share = 1) {
    const { values, width, step } = this;
    for (let i = 0, at = frame * width; i < width; i++, at++) {
      points[i] += share * (values[at] * step - points[i]);
    }
    return points;
  }
}

function indices({ planes }) {
  const values = new Uint32Array(planes.length / 4);
  for (let i = 0, count = values.length, value = 0; i < count; i++) {
    const folded = planes[i] | (planes[count + i] << 8) | (planes[2 * count + i] << 16) | (planes[3 * count + i] << 24);
    values[i] = value += (folded >>> 1) ^ -(folded & 1);
  }
  return values;
}

function decode(base64) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(base64);
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

// The layout, with each entry of an array replaced by the array itself.
export async function unpack(layout, base64) {
  const stream = new Blob([decode(base64)]).stream().pipeThrough(new DecompressionStream("deflate"));
  const buffer = await new Response(stream).arrayBuffer();
  return JSON.parse(layout, (_, entry) => {
    if (entry?.kind === "track") return new Track(entry);
    if (entry?.kind === "indices") return indices(entry);
    if (!entry?.kind) return entry;
    return new KINDS[entry.kind](buffer.slice(entry.offset, entry.offset + entry.length * KINDS[entry.kind].BYTES_PER_ELEMENT));
  });
}
