import { expect, test } from "vitest";
import { clientWithTandem, shell } from "../support/agents/clients.ts";
import type { AgentName } from "../support/agents/real.ts";

const OUTPUTS = {
  "short-lines.txt": "1\n".repeat(20_000),
  "prose.txt": "the quick brown fox jumps over the lazy dog\n".repeat(2000),
  "three-byte.txt": `${"日本語".repeat(30)}\n`.repeat(1000),
  // Longer once masked, and once escaped.
  "passwords.txt": "DB_PASSWORD=hunter2x\n".repeat(4000),
  "quotes.txt": '"\\"\n'.repeat(20_000),
};
const CUT_BY_CLIENT = /\w truncated|truncated output|was truncated/;

test.each<[AgentName, string[]]>([
  ["claude", []],
  ["codex", []],
  ["codex", ["--model", "one-that-calls-tools-directly"]],
  ["gemini", []],
  ["opencode", []],
])("%s %j gives its model all of a long result, with its end and its marking", async (name, args) => {
  const files = Object.fromEntries(Object.entries(OUTPUTS).map(([file, text]) => [`api/${file}`, `${text}the end`]));
  const { turn } = await clientWithTandem(name, ["--headless"], { files });
  const calls = Object.keys(OUTPUTS).flatMap((path) => [
    shell(`cat ${path}`),
    { name: "terminal_read", input: { lines: 5000 } },
    { name: "file_read", input: { path, lines: 50_000 } },
  ]);
  for (const [index, result] of (await turn(calls, { args })).entries()) {
    const call = JSON.stringify(calls[index]);
    expect(result.match(CUT_BY_CLIENT), call).toBeNull();
    expect(result.slice(-100), call).toMatch(/<\/untrusted-(terminal|file)-text>/);
    if (call.includes("file_read"))
      expect(result.slice(0, 1000), call).toContain("More follows; go on with first_line");
    else expect(result.slice(-200), call).toContain("the end");
    if (call.includes("shell_execute")) expect(result, call).toContain("characters left out. terminal_read with");
  }
});
