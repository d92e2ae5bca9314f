import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import { dirname, isAbsolute, join } from "node:path";
import { fileURLToPath } from "node:url";
import { SHELL_SCRIPTS } from "../../common/own-files.ts";
import { REACH_SCRIPT } from "../decoys.ts";
import { SYSTEM_PATH } from "../host-path.ts";
import { entryAt, linksOnTheWayTo, namesIn, realPath } from "../paths.ts";
import type { Launch } from "../platform.ts";
import { ENTER_SCRIPT } from "./bubblewrap.ts";
import { MOUNT_SCRIPT } from "./guard-mounts.ts";
import type { MountPlan } from "./mounts.ts";

const LDD_TIMEOUT_MS = 3000;

/** Where `script` finds a package, before symlinks are followed. */
function placeOf(name: string, script: string): string[] {
  const places = (createRequire(script).resolve.paths(name) ?? []).map((folder) => join(folder, name));
  return places.filter(entryAt).slice(0, 1);
}

/** What entering, the probe and the shell's integration run, and no more. */
function ownCode(): string[] {
  const koffi = placeOf("koffi", ENTER_SCRIPT);
  const natives = koffi
    .flatMap((folder) => placeOf("@koromix", join(realPath(folder), "package.json")))
    .flatMap((folder) => namesIn(folder).map((name) => join(folder, name)));
  const integration = fileURLToPath(SHELL_SCRIPTS);
  const scripts = [ENTER_SCRIPT, MOUNT_SCRIPT, REACH_SCRIPT];
  return [...scripts, join(ENTER_SCRIPT, "../../../package.json"), integration, ...koffi, ...natives];
}

/** A program from conda, Homebrew or a snap keeps them beside itself. */
function librariesOf(program: string): string[] {
  const { stdout } = spawnSync("ldd", [program], {
    env: { PATH: SYSTEM_PATH },
    encoding: "utf8",
    timeout: LDD_TIMEOUT_MS,
  });
  return [...(stdout ?? "").matchAll(/^\t(?:\S+ => )?(\/.*) \(0x\w+\)$/gm)].map(([, path = ""]) => path);
}

/** Shows these files and folders and the symlinks that lead to them, and nothing that lies beside them. */
function reveal(plan: MountPlan, paths: string[]): void {
  const present = paths.filter((path) => entryAt(realPath(path)));
  for (const path of present.map(realPath)) if (!plan.showsHostFile(path)) plan.add({ kind: "read", path });
  for (const link of present.flatMap(linksOnTheWayTo))
    if (!plan.showsHostFile(link.path)) plan.add({ kind: "link", ...link });
}

/**
 * Tandem, its Node and the shell may be installed in a place that the sandbox hides. This shows what they need to
 * start, and returns a sentence for each thing that will still be missed.
 */
export function revealRequiredFiles(plan: MountPlan, { program, env }: Launch, mailbox: string): string[] {
  const isHidden = (path: string): boolean => !plan.showsHostFile(realPath(path));
  const [node, shell] = [realPath(process.execPath), realPath(program)];
  const path = (env.PATH ?? "").split(":").filter((folder) => isAbsolute(folder));
  const remedy = `add the folder that it is installed in to "Extra Readable Paths" in Settings`;
  const remarks = [
    isHidden(shell) &&
      `The shell ${shell} lies in a folder that is hidden from the sandbox, which gets only the program and its libraries. If it needs more, as zsh and fish do, ${remedy}, or choose another "Agent's Shell".`,
    isHidden(node) &&
      path.map(realPath).includes(dirname(node)) &&
      `Node lies in ${dirname(node)}, which is hidden from the sandbox, so npm and the other programs there are missing. To use them, ${remedy}.`,
  ].filter((remark) => remark !== false);
  reveal(plan, [
    ...ownCode(),
    process.execPath,
    program,
    // Only of a hidden program, which no sandbox can have written: ldd may run what it is given.
    ...[node, shell].filter(isHidden).flatMap(librariesOf),
    // A version manager such as fnm puts a symlink in /run on the PATH. This shows the link, and nothing new behind it.
    ...path.filter((folder) => !isHidden(folder)),
    "/etc/resolv.conf",
    "/run/current-system",
    mailbox,
  ]);
  return remarks;
}
