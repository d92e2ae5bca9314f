import { createRequire } from "node:module";
import { CharacterWidths } from "./shared/character-widths.ts";

// Imported, it would first be scanned for its exports, which takes longer than running it.
const addon: typeof import("@xterm/addon-unicode11") = createRequire(import.meta.url)("@xterm/addon-unicode11");

/** The host's one copy, for its screens and its captured output. */
export const WIDTHS = new CharacterWidths(new addon.Unicode11Addon());
