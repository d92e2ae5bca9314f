import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { LAYER_KEEPER_PROGRAM } from "../../common/own-files.ts";
import { messageOf } from "../../common/problem.ts";
import { entryAt, nameFirstFew } from "../paths.ts";
import type { BasePolicy } from "../policy/policy.ts";
import { causeOf } from "../probe.ts";
import type { FolderRequest, KeeperAnswer } from "./layer-keeper.ts";
import { LayerStore, MAX_LAYER_GB } from "./layer-store.ts";
import { foldersToLayer, mountNameOf, requestsFor } from "./layered-folders.ts";
import { Namespaces, systemProgram } from "./namespaces.ts";

const ANSWER_TIMEOUT_MS = 20_000;
/** Made by bubblewrap, since some systems let no other program make a user namespace. */
const NEW_NAMESPACES = "--unshare-user --uid 0 --gid 0 --cap-add ALL --dev-bind / / --".split(" ");

/** The process that `layer-keeper.ts` describes. */
class Keeper {
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly lines: AsyncIterator<string>;
  private readonly complaint: Promise<string>;

  constructor([program = "", ...args]: string[], store: LayerStore) {
    const script = [process.execPath, fileURLToPath(LAYER_KEEPER_PROGRAM), store.path];
    // In a session of its own, so that a Ctrl+C meant for Tandem does not end it before its sandbox.
    this.child = spawn(program, [...args, ...script], { env: {}, cwd: "/", detached: true });
    const { stdin, stdout, stderr } = this.child;
    for (const source of [this.child, stdin]) source.on("error", () => {});
    this.complaint = text(stderr).catch(() => "");
    for (const handle of [this.child, stdin, stdout, stderr]) (handle as Socket).unref();
    this.lines = createInterface({ input: stdout })[Symbol.asyncIterator]();
  }

  async nextAnswer<Answer>(): Promise<Answer> {
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<never>((_resolve, reject) => {
      timer = setTimeout(() => reject(new Error("the mounts took too long")), ANSWER_TIMEOUT_MS);
    });
    const answer = this.lines.next().then(async ({ done, value }) => {
      if (done) throw new Error(causeOf({ stderr: await this.complaint, message: "its keeper has ended" }));
      return JSON.parse(value);
    });
    return Promise.race([answer, late]).finally(() => clearTimeout(timer));
  }

  ask(requests: FolderRequest[]): Promise<KeeperAnswer> {
    this.child.stdin.write(`${JSON.stringify(requests)}\n`);
    return this.nextAnswer();
  }

  end(): void {
    this.child.stdin.end();
  }
}

function entering(namespaces: Namespaces): string[] {
  return [systemProgram("nsenter"), ...namespaces.options("mount")];
}

/**
 * One sandbox's hold on its project's copy-on-write layer over the home's hidden folders. The overlays are mounted
 * once, in namespaces from which all of the project's sandboxes start, so each sees the others' writes at once.
 */
export class HomeLayer {
  /** By the person's folder, where its overlay is in those namespaces. */
  readonly folders = new Map<string, string>();
  /** What will surprise the person and the agent, each as a sentence. */
  readonly warnings: string[] = [];
  private readonly namespaces: Namespaces;
  private readonly letGo: () => void;
  /** By folder, the mount that was last tried for it. */
  private readonly mountNames = new Map<string, string>();
  private isReleased = false;

  private constructor(
    private readonly store: LayerStore,
    private readonly keeper: Keeper,
    private readonly keeperPid: number,
  ) {
    this.namespaces = new Namespaces(keeperPid);
    this.letGo = store.hold(keeperPid);
  }

  /** The layer, or why this system has none. */
  static async open(bubblewrap: string, policy: BasePolicy): Promise<HomeLayer | string> {
    let shared: Namespaces | undefined;
    let keeper: Keeper | undefined;
    let layer: HomeLayer | undefined;
    try {
      const store = LayerStore.beside(policy.caches);
      return await store.exclusively(async () => {
        const [holder] = store.holders;
        const wasEmptied = holder === undefined && store.emptyIfOvergrown();
        shared = holder === undefined ? undefined : new Namespaces(holder);
        keeper = new Keeper(shared ? entering(shared) : [bubblewrap, ...NEW_NAMESPACES], store);
        layer = new HomeLayer(store, keeper, await keeper.nextAnswer<number>());
        const faults = await layer.mount(foldersToLayer(policy, store.foldersWritten), policy);
        if (layer.folders.size === 0) throw new Error(faults[0] ?? "the home folder is not this user's");
        // Before anything in there is run: the sandbox starts through it.
        entering(layer.namespaces);
        if (faults.length > 0)
          layer.warnings.push(
            `These folders could not get a private layer, and are read-only: ${nameFirstFew(faults)}.`,
          );
        if (wasEmptied)
          layer.warnings.push(`The project's private layer had grown beyond ${MAX_LAYER_GB} GB, and starts empty.`);
        void store.sweep();
        return layer;
      });
    } catch (error) {
      layer?.release();
      keeper?.end();
      return messageOf(error);
    } finally {
      shared?.close();
    }
  }

  /** What a command line starts with, to run where the overlays are. It is root there. */
  get entry(): string[] {
    return entering(this.namespaces);
  }

  /** How the host reaches a path of those namespaces. */
  fromOutside(path: string): string {
    return join(`/proc/${this.keeperPid}/root`, path);
  }

  /** The folders that the person has made, or made anew, since their overlays were mounted. */
  get outdated(): string[] {
    return [...this.folders.keys()].filter(
      (folder) => entryAt(folder)?.isDirectory() && mountNameOf(folder) !== this.mountNames.get(folder),
    );
  }

  /** Gives one more folder an overlay, or an outdated one a new one. Resolves to where that is. */
  async add(folder: string, policy: BasePolicy): Promise<string | undefined> {
    const faults = await this.store.exclusively(() => this.mount([folder], policy)).catch(() => undefined);
    return faults?.length === 0 ? this.folders.get(folder) : undefined;
  }

  /** Shows what the person has changed since. Resolves to a warning if the layer has grown too large. */
  async refresh(): Promise<string | undefined> {
    if (this.isReleased) return undefined;
    // Without its keeper the layer stays as it is, and works on.
    await this.keeper.ask([]).catch(() => {});
    if (!this.store.isOvergrown()) return undefined;
    return `The project's private layer holds over ${MAX_LAYER_GB} GB, and will be emptied once all of the project's shells have ended.`;
  }

  release(): void {
    if (this.isReleased) return;
    this.isReleased = true;
    this.letGo();
    this.namespaces.close();
    this.keeper.end();
  }

  /** Resolves to those that failed, each with its cause. */
  private async mount(folders: string[], policy: BasePolicy): Promise<string[]> {
    const requests = requestsFor(folders, policy);
    const faults = await this.keeper.ask(requests);
    return requests.flatMap(({ path, mountName }, index) => {
      this.mountNames.set(path, mountName);
      if (faults[index] !== null) return `${path} (${faults[index]})`;
      this.folders.set(path, join(this.store.at("live"), mountName, "merged"));
      return [];
    });
  }
}
