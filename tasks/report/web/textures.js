// The inputs' colour textures, as the layers of one array texture.

import { DataArrayTexture, LinearFilter, LinearMipmapLinearFilter, RepeatWrapping, SRGBColorSpace } from "three";

export async function loadTextures(files) {
  const images = await Promise.all(files.map((file) => createImageBitmap(new Blob([file]))));
  const side = images[0]?.width ?? 1;
  const depth = Math.max(images.length, 1);
  const texels = new Uint8Array(4 * side * side * depth);
  images.forEach((image, layer) => {
    const pen = new OffscreenCanvas(side, side).getContext("2d");
    pen.drawImage(image, 0, 0);
    texels.set(pen.getImageData(0, 0, side, side).data, 4 * side * side * layer);
  });
  return Object.assign(new DataArrayTexture(texels, side, side, depth), {
    colorSpace: SRGBColorSpace,
    wrapS: RepeatWrapping,
    wrapT: RepeatWrapping,
    magFilter: LinearFilter,
    minFilter: LinearMipmapLinearFilter,
    generateMipmaps: true,
    needsUpdate: true,
  });
}
