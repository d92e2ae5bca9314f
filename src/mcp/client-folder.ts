import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import type { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { RootsListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { attempt, messageOf } from "../common/problem.ts";
import { isUsableFolder } from "../dock/folders.ts";

const ROOTS_TIMEOUT_MS = 5000;

/** A desktop client starts its servers in one of these, whatever project it has open. */
function isNoProject(folder: string): boolean {
  return dirname(folder) === folder || folder === attempt(() => realpathSync.native(homedir()));
}

async function projectsOf(server: Server): Promise<string[]> {
  if (!server.getClientCapabilities()?.roots) return [];
  try {
    const { roots } = await server.listRoots(undefined, { timeout: ROOTS_TIMEOUT_MS });
    return roots
      .flatMap(({ uri }) => attempt(() => realpathSync.native(fileURLToPath(uri))) ?? [])
      .filter((path) => isUsableFolder(path) && !isNoProject(path));
  } catch (error) {
    console.error(`The client did not give its roots (${messageOf(error)}). Name the project with --folder.`);
    return [];
  }
}

/** Returns the way to learn where the client works: in `chosen`, else in the current folder, else in one of its roots. */
export function followClientFolder(server: Server, chosen: string | undefined): () => Promise<string> {
  let folder = Promise.resolve(chosen ?? process.cwd());
  let isStale = !chosen && isNoProject(process.cwd());
  if (isStale) {
    server.setNotificationHandler(RootsListChangedNotificationSchema, () => {
      isStale = true;
    });
  }
  return () => {
    // Each answer waits for the one before it, so calls keep their order.
    if (isStale)
      folder = folder.then(async (current) => {
        const projects = await projectsOf(server);
        return projects.includes(current) ? current : (projects[0] ?? current);
      });
    isStale = false;
    return folder;
  };
}
