import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Problem } from "../../common/problem.ts";
import type { Gap, Guard } from "../git/guards.ts";
import { entryAt, isWithin, namesIn } from "../paths.ts";
import type { Launch, PlatformSandbox, ScratchFolders } from "../platform.ts";
import { npmSettingsWithoutTokens } from "../policy/npm-settings.ts";
import type { Policy } from "../policy/policy.ts";
import { type Bubblewrap, ENTER_SCRIPT, sandboxArguments } from "./bubblewrap.ts";
import { addGuard, holdPlaces, MAX_EARLY_GUARD_MOUNTS, mountLate, removeForbidden } from "./guard-mounts.ts";
import { MAX_REBUILT_ENTRIES, type Mount, planMounts } from "./mounts.ts";
import { firstProcessInside, joinCommand, Namespaces, readMountTable, runInMountNamespace } from "./namespaces.ts";
import { revealRequiredFiles } from "./required-files.ts";

/** They can make a program load other code, perhaps from the project. */
const CODE_LOADING_VARIABLES = /^(?:NODE_OPTIONS|LD_.*|GCONV_PATH)$/;

function standInsFor(policy: Policy, folder: string): Map<string, string> {
  const standIns = new Map<string, string>();
  for (const [path, text] of npmSettingsWithoutTokens(policy)) {
    const standIn = join(folder, `npmrc-${standIns.size}`);
    writeFileSync(standIn, text);
    standIns.set(path, standIn);
  }
  return standIns;
}

function caveatFor({ network, homes }: Policy, { scopesSockets, nodeFault }: Bubblewrap): string | null {
  const crowded = homes.find((home) => namesIn(home).length > MAX_REBUILT_ENTRIES);
  const caveats = [
    network &&
      !scopesSockets &&
      (nodeFault
        ? `Tandem's Node cannot run in the sandbox (${nodeFault}), so nothing keeps it from abstract sockets, such as an X11 display's. Network Isolation does.`
        : "This kernel cannot keep it from abstract sockets, such as an X11 display's. Network Isolation does, as does Linux 6.12 with Landlock."),
    crowded &&
      `${crowded} has over ${MAX_REBUILT_ENTRIES} entries, so a secret that is made or rewritten there after the shell started is not hidden.`,
  ];
  return caveats.filter(Boolean).join(" ") || null;
}

/** One bubblewrap sandbox. */
export class LinuxSandbox implements PlatformSandbox {
  readonly variables = { TMPDIR: "/tmp" };
  readonly caveat: string | null;
  private readonly releasePlaces: () => void;
  private joined: Namespaces | undefined;
  private guardedMounts: string[] = [];
  /** The guards beyond bubblewrap's share, and the file that the shell waits for meanwhile. */
  private late: { mounts: Mount[]; readyFile: string | undefined } | undefined;
  private readonly ended = new AbortController();

  constructor(
    private readonly bubblewrap: Bubblewrap,
    private readonly policy: Policy,
    private readonly scratch: ScratchFolders,
  ) {
    this.releasePlaces = holdPlaces(policy.guarded);
    this.caveat = caveatFor(policy, bubblewrap);
  }

  wrap(launch: Launch, mailbox: string, remark?: (sentence: string) => void): Launch {
    const { policy, scratch, bubblewrap } = this;
    const emptyFile = join(scratch.files, "empty");
    writeFileSync(emptyFile, "");
    const standIns = standInsFor(policy, scratch.files);
    const plan = planMounts(policy, { temporary: scratch.temporary, emptyFile, standIns });
    for (const sentence of revealRequiredFiles(plan, launch, mailbox)) remark?.(sentence);
    plan.add({ kind: "write", path: join(mailbox, "exports") });

    const far: Guard[] = [];
    let share = MAX_EARLY_GUARD_MOUNTS;
    for (const guard of policy.guarded) {
      if (share > 0) share -= addGuard(plan, guard).length;
      else far.push(guard);
    }
    const { mounts } = plan;
    const late = far.flatMap((guard) => addGuard(plan, guard));
    this.guardedMounts = policy.guarded.flatMap(({ path }) => (plan.at(path)?.kind === "read" ? path : []));
    const readyFile = late.length > 0 && !bubblewrap.nodeFault ? join(mailbox, "guarded") : undefined;
    this.late = { mounts: late, readyFile };
    this.clearMountPoints(mounts);

    const { command, env } = this.entry(launch, readyFile ? [`--after=${readyFile}`, `--folder=${launch.cwd}`] : []);
    const args = [...sandboxArguments(policy.network, mounts), ...(readyFile ? ["--chdir", "/"] : [])];
    return { ...launch, env, program: bubblewrap.program, args: [...args, "--", ...command] };
  }

  async finishGuards(pid: number, report: (gaps: Gap[]) => void): Promise<void> {
    const { mounts = [], readyFile } = this.late ?? {};
    const refused = readyFile ? await mountLate(pid, mounts, this.ended.signal) : mounts;
    if (this.ended.signal.aborted) return;
    const paths = new Set(refused.map(({ path }) => path));
    this.guardedMounts = this.guardedMounts.filter((path) => !paths.has(path));
    // A folder that is merely held in place is worth naming only if nothing else is.
    const guards = refused.filter(({ kind }) => kind === "read");
    report((guards.length > 0 ? guards : refused).map(({ path }) => ({ path, cause: "refused" })));
    this.late = undefined;
    if (readyFile) writeFileSync(readyFile, "");
  }

  join(launch: Launch, _mailbox: string, pid: number): Launch {
    if (this.late?.readyFile)
      throw new Problem("The sandbox is still setting its guards, so it cannot be entered yet.");
    this.joined ??= new Namespaces(firstProcessInside(pid));
    const { command, env } = this.entry(launch);
    const [program = "", ...args] = [...joinCommand(this.joined, this.policy.network), ...command];
    // The folder may exist only in there. The shell's script changes to it.
    return { program, args, env, cwd: "/" };
  }

  release(): void {
    this.ended.abort();
    this.joined?.close();
    this.releasePlaces();
  }

  /** git outside replaces its config file whenever it changes it, and the mount goes with the old file. */
  async renewGuards(pid: number): Promise<boolean> {
    removeForbidden(this.policy.guarded);
    const fallen = this.unguarded(pid);
    for (const path of fallen) {
      const mount = ["mount", "--no-mtab", "--bind", "-o", "ro", path, path];
      if (entryAt(path)?.isSymbolicLink() || !(await runInMountNamespace(pid, mount))) return false;
    }
    return fallen.length === 0 || !this.unguarded(pid).some((path) => fallen.includes(path));
  }

  private unguarded(pid: number): string[] {
    if (this.guardedMounts.length === 0) return [];
    const table = readMountTable(pid);
    return this.guardedMounts.filter((path) => !table.get(path) && entryAt(path));
  }

  /** What starts a shell in there. The variables that would steer the programs before it are set only for the shell. */
  private entry(launch: Launch, waiting: string[] = []): { command: string[]; env: Launch["env"] } {
    const variables = Object.entries(launch.env);
    const late = variables.filter(([name]) => CODE_LOADING_VARIABLES.test(name)).map((pair) => pair.join("="));
    const options = [...(this.bubblewrap.scopesSockets ? ["--scope"] : []), ...waiting];
    const enter = options.length > 0 ? [process.execPath, ENTER_SCRIPT, ...options, "--"] : [];
    return {
      command: [...enter, ...(late.length > 0 ? ["/usr/bin/env", ...late] : []), launch.program, ...launch.args],
      env: Object.fromEntries(variables.filter(([name]) => !CODE_LOADING_VARIABLES.test(name))),
    };
  }

  /** The private /tmp outlasts a shell, which could leave a symlink where the next one's mount point is to be made. */
  private clearMountPoints(mounts: Mount[]): void {
    const tops = mounts.flatMap(({ path }) => {
      const root = ["/tmp", "/var/tmp"].find((folder) => path !== folder && isWithin(path, folder));
      return (root && path.slice(root.length).split("/")[1]) || [];
    });
    for (const top of new Set(tops)) rmSync(join(this.scratch.temporary, top), { recursive: true, force: true });
  }
}
