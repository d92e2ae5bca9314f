import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { tandem } from "../support/app.ts";
import { pretending } from "../support/desktops/pretend.ts";
import { makeHome } from "../support/home.ts";

test.each([[[]], [["doctor"]], [["link"]], [["mcp", "--headless"]]])(
  "on Windows on ARM, tandem %j says in one line why it cannot run and what to do",
  async (args) => {
    const home = pretending(makeHome(), { platform: "win32", arch: "arm64" });
    expect(await tandem(home, ...args)).toEqual({
      code: 1,
      stdout: "",
      stderr: expect.stringMatching(/^tandem: .*no build for Windows on ARM\. Install the x64 version of Node.*$/),
    });
    expect(existsSync(home.data)).toBe(false);
  },
);

test("x64 is still the only Windows that libsql is built for", () => {
  const { optionalDependencies } = JSON.parse(readFileSync("node_modules/libsql/package.json", "utf8"));
  expect(Object.keys(optionalDependencies).filter((name) => name.includes("win32"))).toEqual([
    "@libsql/win32-x64-msvc",
  ]);
});

test("a clone installs its packages again for a Node of another kind, and only then", () => {
  const home = makeHome({
    files: { "scripts/steps.mjs": readFileSync("scripts/steps.mjs", "utf8"), "package-lock.json": "{}" },
    programs: { npm: "#!/bin/sh\nmkdir -p node_modules; echo installed >>log" },
  });
  for (const arch of ["arm64", "x64", "x64"]) {
    const script = `Object.defineProperty(process, "arch", { value: "${arch}" }); import("./scripts/steps.mjs").then((steps) => steps.install())`;
    execFileSync(process.execPath, ["-e", script], { cwd: home.path, env: home.env, stdio: "pipe" });
  }
  expect(home.read("log")).toBe("installed\ninstalled\n");
});
