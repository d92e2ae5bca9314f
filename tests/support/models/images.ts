import { crc32, deflateSync } from "node:zlib";

function chunk(type: string, data: Buffer) {
  const body = Buffer.concat([Buffer.from(type), data]);
  const [length, check] = [Buffer.alloc(4), Buffer.alloc(4)];
  length.writeUInt32BE(data.length);
  check.writeUInt32BE(crc32(body));
  return Buffer.concat([length, body, check]);
}

/** A whole PNG of one colour. */
export function png(width: number, height: number, colour = [40, 110, 220]) {
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 2, 0, 0, 0]);
  header.writeUInt32BE(width);
  header.writeUInt32BE(height, 4);
  const row = Buffer.concat([Buffer.of(0), Buffer.alloc(width * 3, Buffer.from(colour))]);
  const pixels = deflateSync(Buffer.alloc(row.length * height, row));
  const signature = Buffer.from("\x89PNG\r\n\x1a\n", "latin1");
  return Buffer.concat([signature, chunk("IHDR", header), chunk("IDAT", pixels), chunk("IEND", Buffer.of())]);
}

/** How each API carries a PNG. */
export const IMAGE_PARTS = {
  anthropic: (data: string) => ({ type: "image", source: { type: "base64", media_type: "image/png", data } }),
  chat: (data: string) => ({ type: "image_url", image_url: { url: `data:image/png;base64,${data}` } }),
  responses: (data: string) => ({ type: "input_image", image_url: `data:image/png;base64,${data}` }),
  google: (data: string) => ({ inlineData: { mimeType: "image/png", data } }),
};

/** The parts of a request's user messages, in any API. */
export function userParts({ messages, input, contents }) {
  const said = (messages ?? input ?? contents).filter(({ role }) => role === "user");
  return said.flatMap(({ content, parts }) => parts ?? (typeof content === "string" ? [{ text: content }] : content));
}
