import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { CLI, type Home, makeHome } from "../support/home.ts";
import { connectMcp } from "../support/mcp.ts";

const temporaries = (folder: string) => readdirSync(folder).filter((name) => name.endsWith(".tmp"));

/** A Tandem that has written a temporary file in `folder`, and stands still just before it would put it in place. */
async function stopInWrite(home: Home, folder: string) {
  home.write(
    "stop.mjs",
    `import files from "node:fs/promises";
     import { syncBuiltinESMExports } from "node:module";
     const { rename } = files;
     files.rename = (...names) => (process.kill(process.pid, "SIGSTOP"), rename(...names));
     syncBuiltinESMExports();`,
  );
  const command = [process.execPath, `--import=${pathToFileURL(join(home.path, "stop.mjs"))}`, CLI];
  const { call, pid } = await connectMcp(home, ["--headless"], command);
  const result = call("file_write", { path: `${folder}/a`, content: "new\n" }).catch(() => "killed");
  await expect.poll(() => readFileSync(`/proc/${pid}/status`, "utf8")).toMatch(/^State:\tT/m);
  expect(temporaries(join(home.project, folder))).toHaveLength(1);
  return { pid, result };
}

test.each([
  ["the app", startApp],
  ["a headless server", connectMcp],
])("what a kill left of a write is removed when %s starts, and a write in progress is not", async (_name, start) => {
  const home = makeHome({ files: { "api/dead/a": "old", "api/alive/a": "old" } });
  const alive = await stopInWrite(home, "alive");
  const dead = await stopInWrite(home, "dead");
  process.kill(dead.pid, "SIGKILL");
  expect(await dead.result).toBe("killed");

  await start(home);
  await expect.poll(() => readdirSync(join(home.project, "dead"))).toEqual(["a"]);
  process.kill(alive.pid, "SIGCONT");
  expect(await alive.result).toMatchObject({ status: "ok" });
  expect([home.read("api/dead/a"), home.read("api/alive/a")]).toEqual(["old\n", "new\n"]);
  await expect.poll(() => readdirSync(join(home.data, "files/writing"))).toEqual([]);
});
