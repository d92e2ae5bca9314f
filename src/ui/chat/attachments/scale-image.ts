import { Problem } from "../../../common/problem.ts";
import { MAX_IMAGE_BYTES, MAX_IMAGE_SOURCE_BYTES, megabytes, megabytesOver } from "../../../protocol/attachments.ts";

/** Providers scale a larger one down themselves. */
const LONG_SIDE_PX = 2000;
const JPEG_QUALITY = 0.88;
/** Google takes no GIF. A photo is drawn anew, so that it is upright and no longer says where it was taken. */
const SENT_AS_THEY_ARE = ["image/png", "image/webp"];

async function redraw(bitmap: ImageBitmap, scale: number, type: "image/png" | "image/jpeg"): Promise<Blob> {
  const [width = 1, height = 1] = [bitmap.width, bitmap.height].map((side) => Math.max(1, Math.round(side * scale)));
  const canvas = new OffscreenCanvas(width, height);
  const context = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
  if (type === "image/jpeg") {
    // What is transparent would turn black.
    context.fillStyle = "white";
    context.fillRect(0, 0, width, height);
  }
  context.imageSmoothingQuality = "high";
  context.drawImage(bitmap, 0, 0, width, height);
  return canvas.convertToBlob({ type, quality: JPEG_QUALITY });
}

/** The image in a size and format that every provider takes. Throws a `Problem` if the file is none. */
export async function scaleImage(file: File): Promise<Blob> {
  const { name, size, type } = file;
  if (size > MAX_IMAGE_SOURCE_BYTES)
    throw new Problem(
      `${name} is ${megabytesOver(size, MAX_IMAGE_SOURCE_BYTES)}, and the limit for an image is ${megabytes(MAX_IMAGE_SOURCE_BYTES)}.`,
    );
  const bitmap = await createImageBitmap(file).catch(() => {
    const advice = type.startsWith("image/") ? ", or it is damaged." : ". To attach a file of the project, type @.";
    throw new Problem(`${name} is not a PNG, JPEG, GIF or WebP image${advice}`);
  });
  try {
    let scale = Math.min(1, LONG_SIDE_PX / Math.max(bitmap.width, bitmap.height));
    if (scale === 1 && size <= MAX_IMAGE_BYTES && SENT_AS_THEY_ARE.includes(type)) return file;
    let image = await redraw(bitmap, scale, type === "image/jpeg" ? type : "image/png");
    for (; image.size > MAX_IMAGE_BYTES; scale *= 0.8) image = await redraw(bitmap, scale, "image/jpeg");
    return image;
  } finally {
    bitmap.close();
  }
}
