import { rmSync } from "node:fs";
import { Dock } from "../dock/dock.ts";
import { limitHeapGrowth } from "../dock/heap-growth.ts";
import type { Paths } from "../store/paths.ts";
import { makeRunFolder } from "../store/run-folder.ts";
import { SettingsFile } from "../store/settings-file.ts";
import { callTool } from "../tools/toolbox.ts";
import { serveMcp } from "./mcp-server.ts";

/** Serves the tools on standard input and output, with no app, until the input closes or `quit` resolves. */
export async function serveHeadless(paths: Paths, version: string, quit: Promise<unknown>): Promise<void> {
  limitHeapGrowth();
  const settings = new SettingsFile(paths.settings);
  for (const problem of settings.state.problems) console.error(problem);
  const runFolder = makeRunFolder(paths.run);
  const dock = new Dock({
    settings,
    env: process.env,
    places: { runFolder, ownFolders: paths.ownFolders, cachesFolder: paths.caches },
    recordsFolder: paths.fileRecords,
    hasWindow: false,
  });
  dock.access.files.seen.keepInMemoryOnly();
  const conversation = { id: "headless", folder: process.cwd() };
  try {
    await serveMcp(
      version,
      ({ name, input, signal }) => callTool(name, input, dock.access, { conversation, itemId: "", signal }),
      quit,
    );
  } finally {
    await dock.close();
    settings.dispose();
    rmSync(runFolder, { recursive: true, force: true });
  }
}
