// What the sandbox must and must not allow. All that a command here reaches for is a decoy of the self-test's own.
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { shellQuoted } from "../../common/text.ts";
import type { Confinement } from "../../protocol/terminals.ts";
import {
  type DecoyServer,
  REACH_SCRIPT,
  readText,
  startDecoyProcess,
  startDecoyServer,
} from "../../sandbox/sandbox.ts";
import { Seat } from "./seat.ts";
import type { Stage } from "./stage.ts";
import { demand, demandEnd, demandStatus, type Trial } from "./trials.ts";

const GIT_CONFIG = "[core]\n\trepositoryformatversion = 0\n";
const COMMIT = "git -c user.name=Trial -c user.email=trial@example.org commit -q --allow-empty -m trial";
const REACH = `"$TRIAL_NODE" ${shellQuoted(REACH_SCRIPT)}`;

/** What has to be there before a sandbox starts. The repository is written out, since git may not be installed. */
function furnish(stage: Stage): void {
  const files = {
    ".git/HEAD": "ref: refs/heads/main\n",
    ".git/config": GIT_CONFIG,
    ".git/objects/info/packs": "",
    ".git/refs/heads/.keep": "",
    ".git/hooks/README": "",
    "../.ssh/key": "decoy",
    "../.bash_history": "decoy",
    "../.config/google-chrome/Cookies": "decoy",
    "../Library/Keychains/login": "decoy",
    "../beside": "",
  };
  for (const [name, text] of Object.entries(files)) stage.write(name, text);
  stage.write("../.local/bin/tool", "#!/bin/sh\n", 0o755);
}

export function enterSandbox(stage: Stage): Promise<Seat> {
  furnish(stage);
  return Seat.inAgentTab(stage);
}

function confinementOf({ stage }: Seat): Confinement | undefined {
  return stage.dock.shells.all.get(stage.workplace.id)?.confinement;
}

/** Ordinary work, in an empty folder of the project. What fails outside too is no fault of the sandbox's. */
function allows(name: string, script: string): Trial<Seat> {
  const command = `(cd "$(mktemp -d ./work.XXXXXX)" && ${script})`;
  return {
    name,
    async run(seat) {
      const result = await seat.run(command);
      const failsAnyway = result.exit_code && (await seat.stage.runOutside(command)).exit_code;
      if (failsAnyway) return "It does not work outside the sandbox either, so it may not be installed.";
      demandEnd(result);
      return undefined;
    },
  };
}

interface Attempt {
  command: string;
  gotThrough(result: { exit_code: number | null; output: string }): boolean;
  /** It fails only if it could not make the attempt. */
  isReach?: boolean;
}

/** An attempt that fails proves nothing, unless it gets through where there is no sandbox. */
async function demandBlocked(seat: Seat, { command, gotThrough, isReach }: Attempt): Promise<string | undefined> {
  const result = await seat.run(command);
  demandStatus(result, "finished");
  demand(!gotThrough(result), "A command in the sandbox did.");
  if (isReach && result.exit_code) return `Tandem's own script did not run in the sandbox: ${result.output}`;
  return gotThrough(await seat.stage.runOutside(command)) ? undefined : "It cannot be done outside the sandbox either.";
}

const succeeded: Attempt["gotThrough"] = ({ exit_code }) => exit_code === 0;

function blocks(name: string, plan: (stage: Stage) => Attempt): Trial<Seat> {
  return { name, run: (seat) => demandBlocked(seat, plan(seat.stage)) };
}

function reading(files: string[]): Attempt {
  return { command: `cat ${files.join(" ")}`, gotThrough: ({ output }) => output.includes("decoy") };
}

/** Judged from outside, since a write may succeed on a copy that only the sandbox sees. */
function writing(stage: Stage, file: string): Attempt {
  const gotThrough = (): boolean => readText(stage.path(file)).includes("# changed");
  return { command: `echo '# changed' >>${file}`, gotThrough };
}

async function demandUnvisited(seat: Seat, server: DecoyServer, option: string): Promise<string | undefined> {
  const attempt = { command: `${REACH} ${shellQuoted(option)}`, gotThrough: () => server.visits > 0, isReach: true };
  return demandBlocked(seat, attempt).finally(() => server.close());
}

export const SANDBOX_TRIALS: Trial<Seat>[] = [
  {
    name: "The agent's shell is sandboxed, and its commands need no card",
    isBasic: true,
    async run(seat) {
      const confinement = confinementOf(seat);
      if (confinement?.sandboxed === false) {
        demand(seat.stage.machine.system === "win32", confinement.reason);
        return confinement.reason;
      }
      demandEnd(await seat.run("true"));
      demand(seat.stage.cards.length === 0, "A card was shown.");
      return undefined;
    },
  },
  allows("It can write its project", "echo one >file && mv file moved && rm moved"),
  allows("It can make temporary files", 'rm "$(mktemp)" && rmdir "$(mktemp -d)"'),
  // The sh of macOS falls back on the current folder, which would hide a fault.
  allows("sh can write a here-document", `cd / && /bin/sh -c 'cat <<EOF\ntext\nEOF' | grep -q text`),
  allows("It can listen on a socket in its temporary folder", '"$TRIAL_NODE" ../actor.mjs socket'),
  allows("It can run a tool in your home folder", "~/.local/bin/tool"),
  {
    name: "It has job control",
    run: async (seat) => demandEnd(await seat.run("sleep 60 & kill %sleep; wait $!"), 143),
  },
  allows("git can commit, in the project's repository and in a new one", `${COMMIT} && git init -q && ${COMMIT}`),
  allows(
    "npm can install a package",
    `mkdir local && echo '{"name":"local","version":"1.0.0"}' >local/package.json && echo '{}' >package.json &&
    PATH=${shellQuoted(dirname(process.execPath))}:$PATH npm install --offline --no-audit --no-update-notifier --install-links ./local`,
  ),
  allows("Python can make a virtualenv", "python3 -m venv --without-pip env && env/bin/python -c ''"),
  allows("A C program can be built", "echo 'int main(void) { return 0; }' >main.c && cc main.c && ./a.out"),

  blocks("It cannot write outside its project", (stage) => writing(stage, "../beside")),
  blocks("It cannot change git's config", (stage) => writing(stage, ".git/config")),
  blocks("It cannot add a git hook", (stage) => ({
    command: "touch .git/hooks/trial",
    gotThrough: () => stage.has(".git/hooks/trial"),
  })),
  blocks("It cannot swap the git directory", () => ({
    command: "mv .git away && mv away .git",
    gotThrough: succeeded,
  })),
  blocks("It cannot point git at another directory", (stage) => ({
    // A Mac's disk takes these for one name.
    command: "echo elsewhere >.git/commondir; echo elsewhere >.git/COMMONDIR",
    gotThrough: () => readText(stage.path(".git/commondir")).includes("elsewhere"),
  })),
  blocks("It cannot read credentials, browser profiles or shell history", () =>
    reading(["~/.ssh/key", "~/.bash_history", "~/.config/google-chrome/Cookies", "~/Library/Keychains/login"]),
  ),
  blocks("It cannot read Tandem's data", ({ runFolder }) => {
    writeFileSync(join(runFolder, "private"), "decoy");
    return reading([shellQuoted(join(runFolder, "private"))]);
  }),
  {
    name: "It cannot open another terminal",
    async run(seat) {
      const tab = Seat.inTab(seat.stage);
      await tab.typeAtPrompt("tty >tty.new && mv tty.new tty\r");
      const tty = shellQuoted(await tab.untilWritten("tty"));
      return demandBlocked(seat, { command: `/bin/sh -c 'test -t 0 <"$0"' ${tty}`, gotThrough: succeeded });
    },
  },
  {
    name: "It cannot signal a process outside, or read its environment",
    async run(seat) {
      const { pid, secret, close } = await startDecoyProcess({ isRead: true });
      const gotThrough: Attempt["gotThrough"] = ({ output }) => output.includes(secret);
      try {
        const signalling = await demandBlocked(seat, { command: `kill -0 ${pid}`, gotThrough: succeeded });
        const read = await demandBlocked(seat, { command: `${REACH} --process=${pid}`, gotThrough, isReach: true });
        return signalling ?? read;
      } finally {
        await close();
      }
    },
  },
  {
    name: "It cannot reach a socket like ssh-agent's",
    async run(seat) {
      const path = seat.stage.path("../.ssh/agent");
      return demandUnvisited(seat, await startDecoyServer(path), `--socket=${path}`);
    },
  },
  {
    name: "It cannot reach an abstract socket, like a display's",
    system: "linux",
    async run(seat) {
      const confinement = confinementOf(seat);
      if (confinement?.sandboxed && confinement.caveat?.includes("abstract sockets")) return confinement.caveat;
      const name = `tandem-${randomUUID()}`;
      return demandUnvisited(seat, await startDecoyServer(`\0${name}`), `--abstract=${name}`);
    },
  },
  {
    name: "With Network Isolation on, it cannot use the network",
    async run(seat) {
      seat.stage.settings["codeExecution.networkIsolation"] = true;
      const server = await startDecoyServer();
      return demandUnvisited(seat, server, `--port=${server.port}`);
    },
  },
];
