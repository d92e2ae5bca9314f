import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { findSecrets } from "../../src/access/masking/masker.ts";
import type { Range } from "../../src/access/masking/shapes.ts";
import { kindOfFile, type TextKind } from "../../src/access/masking/text-kinds.ts";
import { MAX_FILE_BYTES } from "../../src/protocol/limits.ts";
import { Samples } from "./samples.ts";

/** Text reaches a model through file_read, which knows the file's name, or through a terminal, which does not. */
export type Route = "file" | "terminal";

const SOURCE = /\.([cm]?[jt]sx?|json|md|ya?ml|py|rb|go|rs|php|p[lm]|[ch]|sh|toml|html)$/;

function kindBy(route: Route, path: string): TextKind {
  return route === "file" ? kindOfFile(path) : "unknown";
}

/** A secret is missed if any character of it shows. */
export function scoreGenerated(
  route: Route,
  seed: number,
  files: number,
): Record<"secrets" | "missed" | "harmless" | "masked", string[]> {
  const samples = new Samples(seed);
  const score = { secrets: [] as string[], missed: [] as string[], harmless: [] as string[], masked: [] as string[] };
  for (let count = 0; count < files; count++) {
    const variables = samples.file();
    const ranges = findSecrets(variables.map(({ line }) => `${line}\n`).join(""), kindBy(route, ".env"));
    let start = 0;
    for (const { line, secret } of variables) {
      if (secret) {
        const at = start + line.indexOf(secret);
        score.secrets.push(line);
        if (!ranges.some(([from, to]) => from <= at && to >= at + secret.length)) score.missed.push(line);
      } else {
        score.harmless.push(line);
        if (ranges.some(([from, to]) => from < start + line.length && to > start)) score.masked.push(line);
      }
      start += line.length + 1;
    }
  }
  return score;
}

export function sourceFiles(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .map((name) => join(folder, name))
    .filter((path) => {
      const stats = SOURCE.test(path) ? statSync(path, { throwIfNoEntry: false }) : undefined;
      return stats?.isFile() && stats.size <= MAX_FILE_BYTES;
    })
    .sort();
}

/** Published source is taken to hold no secret, so every mask in it counts as false, even on a made-up key in a manual. */
export function scoreSource(
  route: Route,
  paths: string[],
): { chars: number; ms: number; files: number; masks: string[] } {
  const score = { chars: 0, ms: 0, files: 0, masks: [] as string[] };
  for (const path of paths) {
    const text = readFileSync(path, "utf8");
    const began = performance.now();
    const ranges = findSecrets(text, kindBy(route, path));
    score.ms += performance.now() - began;
    score.chars += text.length;
    if (ranges.length > 0) score.files++;
    const quote = ([from, to]: Range): string =>
      `${text
        .slice(Math.max(0, from - 40), from)
        .split("\n")
        .at(-1)}«${text.slice(from, Math.min(to, from + 60))}»`;
    for (const range of ranges) score.masks.push(`${path}: ${JSON.stringify(quote(range))}`);
  }
  return score;
}
