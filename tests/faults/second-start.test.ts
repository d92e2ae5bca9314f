import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { spawnApp, startApp, tandem } from "../support/app.ts";
import { matching } from "../support/dock.ts";
import { freeze, makeHome } from "../support/home.ts";
import { connectWindow } from "../support/window-client.ts";

test("of several starts at once one becomes the app, and the others say so and link to it", async () => {
  const home = makeHome();
  const starts = Array.from({ length: 4 }, () => spawnApp(home, ["--no-open"]));
  await expect.poll(() => starts.every(({ output }) => output.stdout.endsWith("\n"))).toBe(true);
  expect(new Set(starts.map(({ output }) => new URL(output.stdout).origin)).size).toBe(1);
  const later = starts.filter(({ output }) => /already running/.test(output.stderr));
  expect(await Promise.all(later.map(({ exited }) => exited))).toEqual([0, 0, 0]);
  expect((await connectWindow(later[0].output.stdout.trim())).state.conversations).toHaveLength(1);
});

test("a start beside an app that hangs says so and overwrites nothing; once that is killed, a start works", async () => {
  const home = makeHome();
  const first = await startApp(home);
  const stored = () =>
    ["run/app.json", "tandem.db", "tandem.db-wal"].map((name) => readFileSync(join(home.data, name), "base64"));
  await freeze(first.pid);
  try {
    const before = stored();
    expect(await tandem(home, "--no-open")).toEqual({
      code: 1,
      stdout: "",
      stderr: matching(/already running, but does not answer\. End that process/),
    });
    expect(stored()).toEqual(before);
  } finally {
    await first.stop("SIGKILL");
  }
  const { state } = await connectWindow((await startApp(home, ["--no-open"])).link);
  expect(state.conversations).toMatchObject([{ folder: home.project }]);
});
