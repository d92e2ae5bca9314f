import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { setImmediate as nextTurn } from "node:timers/promises";

/** About 10 ms of work, after which the host's terminals get a turn. */
const BLOCK_BYTES = 32 * 1024;
/** chardetng takes a country's domain as a hint. Without a Western one, it misreads about one short Latin-1 text in ten. */
const WESTERN_DOMAIN = Buffer.from("us");

/** The package's own loader imports WebAssembly as a module, which Node 20 does only with a flag. These are its calls. */
interface Chardetng {
  memory: { buffer: ArrayBuffer };
  __wbindgen_malloc(size: number): number;
  encodingdetector_new(): number;
  encodingdetector_feed(detector: number, bytes: number, length: number, isLast: number): number;
  encodingdetector_guess(answer: number, detector: number, domain: number, length: number, allowsUtf8: number): void;
}

/** Node's types leave this out. */
declare const WebAssembly: {
  compile(bytes: Buffer): Promise<object>;
  Instance: new (module: object, imports: object) => { exports: Chardetng };
};

let compiled: Promise<object> | undefined;

/** A new one for each file, so that its memory goes with it. */
async function instantiate(): Promise<Chardetng> {
  const path = createRequire(import.meta.url).resolve("chardetng-wasm/dist/chardetng_wasm_bg.wasm");
  compiled ??= readFile(path).then((code) => WebAssembly.compile(code));
  const fail = (): never => {
    throw new Error("chardetng was called wrongly");
  };
  return new WebAssembly.Instance(await compiled, { "./chardetng_wasm_bg.js": { __wbindgen_throw: fail } }).exports;
}

/** What chardetng, the detector of Firefox, takes the bytes for: with its hint, and without. The names are in lower case. */
export async function detectEncoding(bytes: Buffer): Promise<{ guess: string; unhinted: string }> {
  const library = await instantiate();
  const memory = (): Buffer => Buffer.from(library.memory.buffer);
  const pass = (data: Buffer): [address: number, length: number] => {
    const address = library.__wbindgen_malloc(data.length);
    data.copy(memory(), address);
    return [address, data.length];
  };
  const detector = library.encodingdetector_new();
  for (let from = 0; from < bytes.length; from += BLOCK_BYTES) {
    if (from > 0) await nextTurn();
    const to = from + BLOCK_BYTES;
    library.encodingdetector_feed(detector, ...pass(bytes.subarray(from, to)), Number(to >= bytes.length));
  }
  const ask = ([domain, length]: [number, number]): string => {
    const [answer] = pass(Buffer.alloc(8));
    library.encodingdetector_guess(answer, detector, domain, length, 1);
    const name = memory().readUInt32LE(answer);
    return memory()
      .toString("latin1", name, name + memory().readUInt32LE(answer + 4))
      .toLowerCase();
  };
  return { guess: ask(pass(WESTERN_DOMAIN)), unhinted: ask([0, 0]) };
}
