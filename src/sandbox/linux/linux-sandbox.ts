import { createHash } from "node:crypto";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { attempt, Problem } from "../../common/problem.ts";
import type { Gap, Guard } from "../git/guards.ts";
import { entryAt, isWithin, namesIn, realPath } from "../paths.ts";
import type { Launch, PlatformSandbox, ScratchFolders } from "../platform.ts";
import type { Policy } from "../policy/policy.ts";
import { settingsWithoutSecrets } from "../policy/stripped-settings.ts";
import { type Bubblewrap, ENTER_SCRIPT, sandboxArguments } from "./bubblewrap.ts";
import { addGuard, holdPlaces, MAX_EARLY_GUARD_MOUNTS, mountLate, removeForbidden } from "./guard-mounts.ts";
import { HomeLayer } from "./home-layer.ts";
import { canBeLayered, hiddenFolderOf, trustedFolders } from "./layered-folders.ts";
import { MAX_REBUILT_ENTRIES, type Mount, type MountPlan, planMounts } from "./mounts.ts";
import {
  firstProcessInside,
  graft,
  joinCommand,
  Namespaces,
  readMountTable,
  runInMountNamespace,
} from "./namespaces.ts";
import { revealRequiredFiles } from "./required-files.ts";

/** They can make a program load other code, perhaps from the project. */
const CODE_LOADING_VARIABLES = /^(?:NODE_OPTIONS|LD_.*|GCONV_PATH)$/;

function standInsFor(policy: Policy, folder: string): Map<string, string> {
  const standIns = new Map<string, string>();
  for (const [path, text] of settingsWithoutSecrets(policy)) {
    const standIn = join(folder, `settings-${createHash("sha256").update(path).digest("hex")}`);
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
  private readonly placeReleases: (() => void)[];
  private layer: HomeLayer | undefined;
  private readonly wantedLayers: string[] = [];
  private plan: MountPlan | undefined;
  private mailbox = "";
  private joined: Namespaces | undefined;
  private guardedMounts: string[] = [];
  /** The guards beyond bubblewrap's share, and the file that the shell waits for meanwhile. */
  private late: { mounts: Mount[]; readyFile: string | undefined } | undefined;
  private readonly ended = new AbortController();

  constructor(
    private readonly bubblewrap: Bubblewrap,
    private policy: Policy,
    private readonly scratch: ScratchFolders,
  ) {
    this.placeReleases = [holdPlaces(policy.guarded)];
    this.caveat = caveatFor(policy, bubblewrap);
  }

  get layered(): string[] {
    return [...(this.layer?.folders.keys() ?? [])];
  }

  async openLayer(): Promise<string[]> {
    if (!this.policy.project) return [];
    const layer = await HomeLayer.open(this.bubblewrap.program, this.policy);
    if (typeof layer === "string")
      return [
        `The home's hidden folders could not get a private layer (${layer}). They are read-only, and npm, pip, cargo and Go use private caches.`,
      ];
    this.layer = layer;
    return layer.warnings;
  }

  async refreshLayer(pid: number): Promise<string | undefined> {
    const { layer, policy } = this;
    if (!layer) return undefined;
    for (const path of [...this.wantedLayers.splice(0), ...layer.outdated]) {
      const source = this.canTakeLayer(path) && (await layer.add(path, policy));
      if (source) await this.graft([{ kind: "layer", path, source }], pid);
    }
    return layer.refresh();
  }

  wantLayer(named: string): string | undefined {
    const path = named.replace(/^~/, () => this.policy.homes[0] ?? "");
    const [folder] = this.policy.homes.flatMap((home) => hiddenFolderOf(path, home) ?? []);
    // A hidden file cannot be given one.
    if (!this.layer || !folder || !path.startsWith(`${folder}/`)) return undefined;
    if (this.plan?.at(folder) || !this.canTakeLayer(folder)) return undefined;
    if (!this.wantedLayers.includes(folder)) this.wantedLayers.push(folder);
    return folder;
  }

  async widen(wider: Policy, path: string, pid: number): Promise<boolean> {
    const { plan: current, policy } = this;
    const isInside = (one: { path: string }): boolean => isWithin(one.path, path);
    const needsNothing =
      !wider.writable.includes(path) && current?.showsHostFile(path) && !policy.hidden.includes(path);
    if (needsNothing && !current?.isWritable(path)) return true;
    // A new tree would lie over what is writable there now. And a secret's second name cannot be added to it.
    if (!current || this.late || current.mounts.some((mount) => mount.kind === "write" && isInside(mount)))
      return false;
    if (policy.hidden.some((secret) => secret !== path && !wider.hidden.includes(secret))) return false;
    const guarded = wider.guarded.filter(isInside);
    this.placeReleases.push(holdPlaces(guarded));
    const plan = this.planFor(wider);
    for (const guard of guarded) addGuard(plan, guard);
    const mounts = plan.mounts.filter(isInside);
    const areBinds = mounts[0]?.path === path && mounts.every(({ kind }) => kind === "read" || kind === "write");
    if (!areBinds || !(await this.graft(mounts, pid))) return false;
    this.policy = { ...wider, guarded: [...policy.guarded, ...guarded] };
    this.guardedMounts.push(...guarded.flatMap((guard) => (plan.at(guard.path)?.kind === "read" ? guard.path : [])));
    return true;
  }

  wrap(launch: Launch, mailbox: string, remark?: (sentence: string) => void): Launch {
    const { policy, bubblewrap, layer } = this;
    const plan = this.planFor(policy);
    this.plan = plan;
    this.mailbox = mailbox;
    for (const sentence of revealRequiredFiles(plan, launch, mailbox)) remark?.(sentence);
    plan.add({ kind: "write", path: join(mailbox, "exports") });

    const far: Guard[] = [];
    let share = MAX_EARLY_GUARD_MOUNTS;
    for (const guard of policy.guarded) {
      if (share > 0) share -= addGuard(plan, guard).length;
      else far.push(guard);
    }
    this.clearWayInLayers(plan);
    const { mounts } = plan;
    const late = far.flatMap((guard) => addGuard(plan, guard));
    this.guardedMounts = policy.guarded.flatMap(({ path }) => (plan.at(path)?.kind === "read" ? path : []));
    const readyFile = late.length > 0 && !bubblewrap.nodeFault ? join(mailbox, "guarded") : undefined;
    this.late = { mounts: late, readyFile };
    this.clearMountPoints(mounts);

    const { command, env } = this.entry(launch, readyFile ? [`--after=${readyFile}`, `--folder=${launch.cwd}`] : []);
    // Entering the layer's namespaces makes it root, and loses its folder.
    const identity = layer ? ["--uid", String(process.getuid?.()), "--gid", String(process.getgid?.())] : [];
    const folder = readyFile
      ? "/"
      : layer && (plan.isWritable(realPath(launch.cwd)) ? realPath(launch.cwd) : policy.project);
    const options = [...sandboxArguments(policy.network, mounts), ...identity, ...(folder ? ["--chdir", folder] : [])];
    const [program = "", ...args] = [...(layer?.entry ?? []), bubblewrap.program, ...options, "--", ...command];
    return { ...launch, env, program, args };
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
    this.layer?.release();
    for (const release of this.placeReleases) release();
  }

  /** git outside replaces its config file whenever it changes it, and the mount goes with the old file. */
  async renewGuards(pid: number): Promise<boolean> {
    removeForbidden(this.policy.guarded);
    const fallen = this.unguarded(pid);
    for (const path of fallen) {
      // A flag that the mount was handed down with cannot be dropped, and mount would drop those that are not named.
      const mount = ["mount", "--no-mtab", "--bind", "-o", "ro,nosuid,nodev", path, path];
      if (entryAt(path)?.isSymbolicLink() || !(await runInMountNamespace(pid, mount))) return false;
    }
    return fallen.length === 0 || !this.unguarded(pid).some((path) => fallen.includes(path));
  }

  private canTakeLayer(folder: string): boolean {
    const { plan } = this;
    // A new mount would lie over those within it.
    if (!plan || plan.mounts.some(({ path }) => path !== folder && isWithin(path, folder))) return false;
    return plan.at(dirname(folder))?.kind === "cover" && canBeLayered(folder, this.policy);
  }

  private planFor(policy: Policy): MountPlan {
    const { files, temporary } = this.scratch;
    const emptyFile = join(files, "empty");
    writeFileSync(emptyFile, "");
    const [standIns, layers] = [standInsFor(policy, files), this.layer?.folders ?? new Map()];
    return planMounts(policy, { temporary, emptyFile, standIns, layers, trusted: trustedFolders() });
  }

  private async graft(mounts: Mount[], pid: number): Promise<boolean> {
    try {
      this.joined ??= new Namespaces(firstProcessInside(pid));
      if (!(await graft(this.joined, mounts, this.layer?.entry))) return false;
    } catch (error) {
      if (error instanceof Problem) return false;
      throw error;
    }
    this.plan?.add(...mounts);
    // Has the shell enter its folder anew: one from before a mount would lead underneath it.
    attempt(() => writeFileSync(join(this.mailbox, "remounted"), ""));
    return true;
  }

  /** The layer outlasts a shell, which could leave a symlink where the next one's mount is to be. */
  private clearWayInLayers(plan: MountPlan): void {
    const { layer } = this;
    if (!layer) return;
    for (const { mount, place } of plan.pinInLayers()) {
      const path = layer.fromOutside(place);
      const isFolder = mount.kind === "layer" || mount.kind === "cover" || entryAt(mount.path)?.isDirectory();
      const entry = entryAt(path);
      if (mount.kind !== "link" && (isFolder ? entry?.isDirectory() : entry?.isFile())) continue;
      rmSync(path, { recursive: true, force: true });
      if (isFolder) mkdirSync(path);
    }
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
