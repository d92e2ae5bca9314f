import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { FileBrowser } from "../../src/chat/file-browser.ts";
import { spliceBytes } from "../../src/encodings/byte-splice.ts";
import { codecNamed, type DecodedText, decodeText } from "../../src/encodings/text-encoding.ts";
import { matching, openDock } from "../support/dock.ts";

const refused = (message: RegExp) => ({ status: "refused", message: matching(message) });
/** Each character is one byte. */
const raw = (text: string) => Buffer.from(text, "latin1");
/** By the system's iconv, which shares no code with Tandem. */
const saved = (text: string, encoding: string) =>
  execFileSync("iconv", ["-f", "utf-8", "-t", encoding], { input: text });
const STRAY = "caf\xc3\xa9\n# \xa9\nx = 1\n";
const POLISH = "Zażółć gęślą jaźń, a potem wróć do początku książki.\n";

function withFile(bytes: Buffer) {
  const dock = openDock("bash");
  const path = join(dock.home.project, "f");
  writeFileSync(path, bytes);
  return {
    ...dock,
    path,
    bytes: () => readFileSync(path),
    read: (encoding?: string) => dock.call("file_read", { path, encoding }),
    edit: (old_text: string, new_text: string, encoding?: string) =>
      dock.call("file_edit", { path, old_text, new_text, encoding }),
    write: (content: string, encoding?: string) => dock.call("file_write", { path, content, encoding }),
  };
}

test.each([
  ["windows-1252", "He said “the café is open” and paid 5 € for it.\n"],
  ["windows-1251", "Перед отправкой заказа проверьте адрес и номер телефона.\n"],
  ["windows-1253", "Ελέγξτε τη διεύθυνση πριν από την αποστολή της παραγγελίας.\n"],
  ["Shift_JIS", "注文を送る前に、住所と電話番号を表で確認してください。\n"],
  ["EUC-KR", "주문을 보내기 전에 주소와 전화번호를 확인하십시오.\n"],
  ["GBK", "发送订单之前，请检查地址和电话号码是否正确。\n"],
])("a file in %s is read, named and edited as that, and the viewer agrees", async (encoding, text) => {
  const { read, edit, bytes, path } = withFile(saved(`${text}x = 1\n`, encoding));
  const said = matching(new RegExp(`^Read as ${encoding}, a guess`));
  expect(await read()).toMatchObject({ text: `${text}x = 1\n`, encoding, message: said });
  expect(await new FileBrowser([]).view(path)).toEqual({ kind: "text", text: `${text}x = 1\n`, note: said });
  expect(await edit("x = 1\n", text, encoding)).toMatchObject({ status: "ok" });
  expect(bytes()).toEqual(saved(text + text, encoding));
});

test.each([
  "",
  "BMW is a car",
  "%PDF-1.4 é",
  "a +AOk- b",
  "\x1b[31mré\x1b(B\x1b[m",
  "# coding: latin-1\né",
  "a\x01b",
  "\ufffd",
])("UTF-8 that other detectors mistake is read without a word: %j", async (text) => {
  expect(await decodeText(Buffer.from(text))).toMatchObject({ text, codec: { id: "utf-8" }, hasStrayBytes: false });
});

test.each(["aé", "# © 2020 Acme\n", "25 °C\n", "price: £5\n", "10 µm\n", "naïve\n", "Größe\n", "José;Málaga\n"])(
  "short Latin-1 stays right: %j",
  async (text) => {
    expect((await decodeText(raw(text)))?.text).toBe(text);
  },
);

test("any UTF-8 is read as that, wherever the detector's blocks end", async () => {
  const texts = fc.tuple(fc.constantFrom(0, 32_765, 32_766, 32_767), fc.string({ unit: "grapheme", minLength: 1 }));
  const property = fc.asyncProperty(texts, async ([lead, rest]) => {
    const text = `x${"y".repeat(lead)}${rest}`;
    expect((await decodeText(Buffer.from(text)))?.text).toBe(text);
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test("with one stray byte the doubt is said, and only new text that depends on it is refused", async () => {
  const { read, edit, write, bytes } = withFile(raw(STRAY));
  const { text, message } = await read();
  expect(message).toMatch(/It may be UTF-8 with stray bytes/);
  const inDoubt = refused(/in doubt.*UTF-8.*"[é©]"/);
  expect([await edit("1", "'é'"), await edit("# ©", "# © ©"), await write(`${text}é`)]).toMatchObject([
    inDoubt,
    inDoubt,
    inDoubt,
  ]);
  expect(bytes()).toEqual(raw(STRAY));
  expect((await edit("# ©\nx = 1", "## ©\nx = 2")).message).toMatch(/encoding was taken to be/);
  expect(bytes()).toEqual(raw("caf\xc3\xa9\n## \xa9\nx = 2\n"));
});

test("read as UTF-8, a stray byte is shown as one, and survives edits around it", async () => {
  const { read, edit, write, bytes } = withFile(raw(STRAY));
  expect(await read("utf8")).toMatchObject({ text: "café\n# \ufffd\nx = 1\n", message: matching(/shown as \ufffd/) });
  await edit("# \ufffd\nx = 1", "# \ufffd\nx = 'é'");
  await write("thé\n# \ufffd\nx = 'é'\n");
  expect(bytes()).toEqual(raw("th\xc3\xa9\n# \xa9\nx = '\xc3\xa9'\n"));
  expect(await write("a\n# \ufffd\nb\n")).toMatchObject(refused(/would destroy them/));
  await edit("\ufffd", "©");
  expect(await read()).not.toHaveProperty("message");
});

test("an encoding named in a read holds for edits, until somebody else changes the file", async () => {
  const { read, edit, bytes, path } = withFile(saved(POLISH, "windows-1250"));
  expect((await read()).message).toMatch(/It may be windows-1250/);
  expect(await edit("potem", "pòtem")).toMatchObject(refused(/in doubt/));
  expect(await read("cp1250")).toMatchObject({ text: POLISH, message: "Read as windows-1250." });
  await edit("potem", "później");
  await edit("do", "aż do");
  expect(bytes()).toEqual(saved(POLISH.replace("potem", "później").replace("do", "aż do"), "windows-1250"));
  writeFileSync(path, POLISH);
  await edit("potem", "później");
  expect(bytes().toString()).toBe(POLISH.replace("potem", "później"));
});

test("a write with an encoding converts the file, and says what it cannot", async () => {
  const { read, write, bytes } = withFile(raw("caf\xe9"));
  await write("café", "utf-8");
  expect(bytes()).toEqual(Buffer.from("café"));
  await write("café", "UTF-16LE");
  expect(bytes()).toEqual(Buffer.from("\ufeffcafé", "utf16le"));
  expect(await write("→", "latin-1")).toMatchObject(refused(/windows-1252 cannot hold "→"/));
  expect(await write("¥", "cp932")).toMatchObject(refused(/Shift_JIS cannot hold "¥"/));
  for (const label of ["klingon", "replacement"])
    expect(await read(label)).toMatchObject(refused(/is not an encoding/));
});

test("UTF-16 without a mark is binary until it is named", async () => {
  const { read, edit, bytes } = withFile(Buffer.from("one é\n", "utf16le"));
  expect(await read()).toMatchObject(refused(/binary.*pass encoding/));
  expect(await read("utf-16le")).toMatchObject({ text: "one é\n" });
  await edit("one", "two");
  expect(bytes()).toEqual(Buffer.from("two é\n", "utf16le"));
});

test("an edit changes only the bytes that it names, whatever the others are", async () => {
  const noise = fc.uint8Array({ min: 0x80, maxLength: 12 }).map((bytes) => Buffer.from(bytes));
  const encodings = fc.constantFrom(
    "utf-8",
    "windows-1252",
    "windows-1253",
    "shift_jis",
    "euc-jp",
    "big5",
    "gbk",
    "euc-kr",
  );
  const property = fc.asyncProperty(noise, noise, encodings, async (head, tail, encoding) => {
    const around = (word: string) => Buffer.concat([raw(" "), head, raw(`  ${word} `), tail]);
    const decoded = (await decodeText(around("old"), codecNamed(encoding))) as DecodedText;
    const from = decoded.text.indexOf("old");
    expect(spliceBytes(around("old"), decoded, [{ from, to: from + 3, text: "newer" }])).toEqual(around("newer"));
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("a large file that is not in the named encoding at all is not edited", async () => {
  const { edit } = withFile(raw(`x${"\xe9 ".repeat(1_000_000)}`));
  expect(await edit("x", "y", "utf-8")).toMatchObject(refused(/without changing other bytes/));
});
