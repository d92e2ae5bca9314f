import { execFileSync, spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { matching } from "../support/dock.ts";
import { makeHome } from "../support/home.ts";
import { type Reply, run, say, startModelServer, use } from "../support/models/server.ts";
import { connectWindow } from "../support/window-client.ts";

const FILES = {
  ".gitconfig": "[user]\nname = Pat\nemail = pat@example.test",
  "api/AGENTS.md": "Run the tests with node --test.",
  "api/median.mjs": `export function median(numbers) {
  const sorted = [...numbers].sort();
  return sorted[sorted.length >> 1];
}`,
  "api/median.test.mjs": `import assert from "node:assert";
import test from "node:test";
import { median } from "./median.mjs";
test("sorts by value", () => assert.equal(median([10, 9, 100]), 10));`,
  "api/CHANGES.md": Array.from({ length: 1200 }, (_, line) => `- Change number ${line}`).join("\n"),
};

/** A reply as Claude Sonnet 5.5 gives it: hidden reasoning, then a note before the call. */
const step = (note: string, { calls }: Reply): Reply => ({ thinks: true, calls: [{ ...calls[0], note }] });

test("the default model mends a failing test, through an edit of AGENTS.md and a trim, and is never refused", async () => {
  const model = await startModelServer();
  const env = { ...model.env.anthropic, TANDEM_MODEL: "" };
  const settings = { codeExecution: { approvalMode: "auto-sandboxed" }, models: { contextTokens: 24_000 } };
  const home = makeHome({ env, settings, files: FILES });
  const inProject = { cwd: home.project, env: home.env, encoding: "utf8" } as const;
  const git = (...args: string[]) => execFileSync("git", args, inProject).trim();
  git("init", "-q");
  git("add", ".");
  git("commit", "-qm", "Add median");
  expect(spawnSync("node", ["--test"], inProject).status).toBe(1);
  const { ask } = await connectWindow((await startApp(home)).link);

  model.play(
    step("Running the tests.", run('node --test; echo "tests: $?"; touch ~/outside', 60)),
    step("Reading the source.", use("file_read", { path: "median.mjs" })),
    step("Looking for an earlier change.", use("file_read", { path: "CHANGES.md" })),
    { ...say("It sorts the numbers as text."), thinks: true },
  );
  await ask("Why does the test fail?");
  expect(model.requests[3].toolResults.slice(0, 2)).toEqual([
    matching(/100 == 10[\s\S]*tests: 1\n.*Read-only file system/),
    matching(/\.sort\(\);/),
  ]);

  home.write("api/AGENTS.md", "Run the tests with node --test. Begin each commit message with MEND-7.");
  model.play(
    step("Checking the history.", run("git show HEAD", 60)),
    step(
      "Sorting by value.",
      use("file_edit", { path: "median.mjs", old_text: "sort()", new_text: "sort((a, b) => a - b)" }),
    ),
    () => {
      // The model can know this only from the edited file.
      const [prefix] = /MEND-\d/.exec(JSON.stringify(model.requests.at(-1)?.body)) ?? [];
      return step("Testing again.", run(`node --test && git commit -qm "${prefix} Sort by value" median.mjs`, 60));
    },
    { ...say("Mended."), thinks: true },
  );
  const items = await ask("Mend it and commit.");

  expect(items.slice(-4)).toMatchObject([
    { outcome: { result: { status: "finished" } } },
    {},
    { text: "Mended." },
    { kind: "changes", changed: { files: 1, notes: [matching(/made a commit/)] } },
  ]);
  expect(spawnSync("node", ["--test"], inProject).status).toBe(0);
  expect([git("log", "-1", "--format=%s"), git("status", "--short")]).toEqual(["MEND-7 Sort by value", "M AGENTS.md"]);
  const bodies = model.requests.map(({ body }) => JSON.stringify(body));
  expect(new Set(model.requests.map(({ body }) => body.model))).toEqual(new Set(["claude-sonnet-5-5"]));
  expect(bodies.map((body) => body.includes("left out to fit the context")).indexOf(true)).toBe(5);
  // Thinking from before the edit of AGENTS.md still went back after it, and so did that from after the trim.
  expect([bodies[4], bodies[7]]).toEqual([matching(/"signed4"/), matching(/"signed7"/)]);
  expect([model.refused, model.dropped]).toEqual([[], []]);
});
