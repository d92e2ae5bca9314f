import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { Access } from "../access/access.ts";
import { Dock } from "../dock/dock.ts";
import type { Paths } from "../store/paths.ts";
import { makeRunFolder } from "../store/paths.ts";
import { SettingsFile } from "../store/settings-file.ts";
import { callTool } from "../tools/toolbox.ts";
import { type McpOptions, serveMcp } from "./mcp-server.ts";

/** Serves the tools on standard input and output, with no app, until the input closes or `quit` resolves. */
export async function serveHeadless(paths: Paths, options: McpOptions): Promise<void> {
  const settings = new SettingsFile(paths.settings);
  for (const problem of settings.state.problems) console.error(problem);
  const runFolder = makeRunFolder(paths.run);
  const dock = new Dock({
    settings,
    env: process.env,
    places: {
      runFolder,
      ownFolders: paths.ownFolders,
      cachesFolder: paths.caches,
      permissionsFolder: paths.permissions,
    },
  });
  const access = new Access(dock, { hasWindow: false, recordsFolder: paths.fileRecords });
  access.files.seen.keepInMemoryOnly();
  let conversation: { id: string; folder: string } | undefined;
  try {
    await serveMcp(({ folder, name, input, resultLimit, signal }) => {
      // As in the app, another project gets a shell of its own.
      if (conversation?.folder !== folder) conversation = { id: randomUUID(), folder };
      return callTool(name, input, access, { conversation, itemId: "", resultLimit, signal });
    }, options);
  } finally {
    access.dispose();
    await dock.close();
    settings.dispose();
    rmSync(runFolder, { recursive: true, force: true });
  }
}
