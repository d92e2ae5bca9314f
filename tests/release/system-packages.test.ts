import { spawnSync } from "node:child_process";
import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeHome } from "../support/home.ts";

const SCRIPT = new URL("../../scripts/system-packages.mjs", import.meta.url);
const INSTALL = `
  const { installSystemPackages } = await import("${SCRIPT}");
  if (process.getuid() === 0) process.setuid(65534);
  installSystemPackages();`;

test.each([
  ["with sudo", ["sudo"], /\n {2}sudo apt-get update && sudo apt-get install bubblewrap (?!.* sudo ).* zsh\n/],
  ["without sudo", [], /\n {2}su - -c 'apt-get update && apt-get install bubblewrap .* sudo .* zsh'\n/],
])("an ordinary user %s is given a line that they can run, and nothing is run for them", (_name, programs, line) => {
  const home = makeHome();
  for (const name of ["apt-get", ...programs]) {
    home.write(`bin/${name}`, `#!/bin/sh\n: >${home.path}/ran`);
    chmodSync(join(home.path, "bin", name), 0o755);
  }
  chmodSync(home.path, 0o777);
  const options = { env: { PATH: join(home.path, "bin") }, encoding: "utf8" } as const;
  const { status, stderr } = spawnSync(process.execPath, ["--input-type=module", "-e", INSTALL], options);
  expect(stderr).toMatch(line);
  expect([status, existsSync(join(home.path, "ran"))]).toEqual([1, false]);
});
