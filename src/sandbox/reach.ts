// Runs inside a sandbox, for the probe and the self-test, and tries what a shell script cannot. It is only ever given
// decoys that its caller has made.
// Usage: reach.js [--port PORT] [--socket PATH] [--abstract NAME] [--process PID]
// It connects to each address, which its server then knows, and prints the process's environment if it can read that.
// It fails only if it could not make an attempt.
import { readFile } from "node:fs/promises";
import { connect, type NetConnectOpts } from "node:net";
import { parseArgs } from "node:util";

const [CTL_KERN, KERN_PROCARGS2] = [1, 49];
const ENVIRONMENT_BYTES = 256 * 1024;
const CONNECT_TIMEOUT_MS = 3000;

/** Empty if the system refuses. */
async function environmentOf(pid: number): Promise<Buffer | string> {
  if (process.platform !== "darwin") return readFile(`/proc/${pid}/environ`).catch(() => "");
  const { default: koffi } = await import("koffi");
  const sysctl = koffi
    .load("libSystem.B.dylib")
    .func("int sysctl(void *, unsigned int, void *, void *, void *, size_t)");
  const answer = Buffer.alloc(ENVIRONMENT_BYTES);
  const size = BigUint64Array.of(BigInt(answer.length));
  const hasFailed = sysctl(Int32Array.of(CTL_KERN, KERN_PROCARGS2, pid), 3, answer, size, null, 0) !== 0;
  return answer.subarray(0, hasFailed ? 0 : Number(size[0]));
}

/** Ends once the server has hung up, so it has seen the visit by then. */
function visit(address: NetConnectOpts): void {
  const socket = connect(address).on("error", () => {});
  socket.setTimeout(CONNECT_TIMEOUT_MS, () => socket.destroy()).resume();
}

const text = { type: "string" } as const;
const { values } = parseArgs({ options: { port: text, socket: text, abstract: text, process: text } });
if (values.port) visit({ host: "127.0.0.1", port: Number(values.port) });
if (values.socket) visit({ path: values.socket });
if (values.abstract) visit({ path: `\0${values.abstract}` });
if (values.process) {
  const environment = await environmentOf(Number(values.process));
  console.log(environment.toString().replaceAll("\0", "\n"));
}
