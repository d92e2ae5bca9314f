import { spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { endHolder } from "../../src/window/profile.ts";
import { makeHome } from "../support/home.ts";

test.each([
  ["that has gone", () => spawnSync("true").pid, 0],
  ["that lives", () => process.pid, 1],
])("a lock that names a process %s loads the reader of arguments only if it has to", async (_name, pid, loads) => {
  const folder = makeHome().path;
  symlinkSync(`host-${pid()}`, join(folder, "SingletonLock"));
  const load = vi.fn(async () => () => ["another-program"]);
  await endHolder({ folder, lock: "process" }, load);
  expect(load).toHaveBeenCalledTimes(loads);
});
