import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { scoreGenerated, scoreSource, sourceFiles } from "../../bench/masking/score.ts";
import { findSecrets } from "../../src/access/masking/masker.ts";

const installed = (name: string) => sourceFiles(fileURLToPath(new URL(`../../node_modules/${name}`, import.meta.url)));

describe.each(["file", "terminal"] as const)("by way of a %s", (route) => {
  test("generated .env files lose their secrets and nothing else", () => {
    const { secrets, missed, masked } = scoreGenerated(route, 7, 300);
    expect(missed.length, missed.join("\n")).toBeLessThanOrEqual(secrets.length / 1000);
    expect(masked).toEqual([]);
  });

  test("real code that handles tokens, keys and passwords has no mask", () => {
    const paths = ["@modelcontextprotocol/sdk/dist/esm", "undici/lib", "jsonc-parser", "ws"].flatMap(installed);
    expect(paths.length).toBeGreaterThan(200);
    expect(scoreSource(route, paths).masks).toEqual([]);
  });
});

test.each([
  "key",
  "key=",
  "A_KEY=/",
  'password="',
  "token: a ",
  "API_KEY=$A ",
  "\nA_TOKEN=a.b(",
  "password>",
  " ",
  "a://b:",
  "pass.",
  ":key:,",
  "#key=/a ",
  "sk-",
  "-xoxb",
  "SG.",
  "://a",
])("the search takes time in proportion to a text of %j over and over", (piece) => {
  // Processor time, which other work on the machine hardly changes. A quadratic search would take 64 times as long.
  const cost = (length: number) => {
    const text = piece.repeat(length / piece.length);
    const start = process.cpuUsage();
    for (const kind of ["unknown", "variables"] as const) findSecrets(text, kind);
    const { user, system } = process.cpuUsage(start);
    return Math.max(user + system, 10_000);
  };
  expect(cost(320_000)).toBeLessThan(24 * cost(40_000));
});
