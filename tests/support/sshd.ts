import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { userInfo } from "node:os";
import { join } from "node:path";
import type { Readable, Writable } from "node:stream";
import { onTestFinished } from "vitest";
import { type Home, makeHome, RC_FILES } from "./home.ts";

interface Options {
  shell?: "bash" | "zsh" | "dash";
  /** Added to the remote start-up file. */
  rc?: string;
  /** Each way. */
  delayMs?: number;
}

const REMOTE_RC = {
  bash: "PS1='remote$ '",
  dash: "PS1='remote$ '",
  zsh: "PROMPT='remote$ '; HISTFILE=~/.zsh_history; HISTSIZE=100; SAVEHIST=100",
};

/**
 * sshd gives each pty to the group "tty", which most systems have done already. Where not, only root can,
 * so an ordinary user's sshd runs where their own group goes by that name.
 */
const SSHD =
  process.getuid?.() === 0 || /^devpts \/dev\/pts .*\bgid=/m.test(readFileSync("/proc/mounts", "utf8"))
    ? ["/usr/sbin/sshd"]
    : ["unshare", `--map-user=${process.getuid?.()}`, "--map-group=tty", "/usr/sbin/sshd"];

function relay(from: Readable, to: Writable, delayMs: number) {
  from.on("data", (bytes) => setTimeout(() => to.write(bytes), delayMs));
  from.on("end", () => setTimeout(() => to.end(), delayMs));
  to.on("error", () => {});
}

/** OpenSSH's server on a loopback port, with keys, a configuration and a home folder of its own. */
export async function startSshd(home: Home, { shell = "bash", rc = "", delayMs = 0 }: Options = {}) {
  const remote = makeHome({ files: { [{ ...RC_FILES, dash: ".shrc" }[shell]]: `${REMOTE_RC[shell]}\n${rc}` } });
  const file = (name: string) => join(home.path, "ssh", name);
  mkdirSync(file(""));
  for (const key of ["host", "user"]) execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", file(key)]);
  // As root, sshd wants this empty folder.
  if (process.getuid?.() === 0) mkdirSync("/run/sshd", { recursive: true });
  home.write(
    "ssh/sshd_config",
    `HostKey ${file("host")}
AuthorizedKeysFile ${file("user.pub")}
AuthenticationMethods publickey
StrictModes no
UsePAM no
PermitUserRC no
DisableForwarding yes
SetEnv HOME=${remote.path} TANDEM_TEST=${remote.path} LANG=C.UTF-8 ENV=${remote.path}/.shrc
ForceCommand cd && exec ${shell}
`,
  );

  const connections = new Map<Socket, ChildProcess>();
  const server = createServer({ noDelay: true }, (socket) => {
    const [program, ...args] = [...SSHD, "-i", "-f", file("sshd_config"), "-E", file("log")];
    const sshd = spawn(program, args, { env: remote.env });
    connections.set(socket, sshd);
    relay(socket, sshd.stdin, delayMs);
    relay(sshd.stdout, socket, delayMs);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const drop = () => {
    for (const [socket, sshd] of connections) {
      socket.destroy();
      sshd.stdin?.end();
    }
    connections.clear();
  };
  onTestFinished(() => {
    drop();
    server.close();
  });

  home.write("ssh/known_hosts", `staging ${home.read("ssh/host.pub")}`);
  home.write(
    "ssh/config",
    `Host staging
HostName 127.0.0.1
Port ${(server.address() as AddressInfo).port}
User ${userInfo().username}
HostKeyAlias staging
IdentityFile ${file("user")}
IdentitiesOnly yes
IdentityAgent none
UserKnownHostsFile ${file("known_hosts")}
`,
  );
  return {
    remote,
    drop,
    command: `ssh -F ${file("config")} staging`,
    files: () => readdirSync(remote.path, { recursive: true, encoding: "utf8" }).sort(),
  };
}
