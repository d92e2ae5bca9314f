// macOS's calls about processes, answered in its own records from what Linux knows. Like macOS, they tell that a
// process sleeps and not what for. The numbers are those of sys/sysctl.h and sys/proc_info.h.
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { onTestFinished } from "vitest";
import { attempt } from "../../../src/common/problem.ts";
import { type MacCalls, macosTable } from "../../../src/terminal/process/macos-processes.ts";
import { replaceProcessTable } from "../../../src/terminal/process/processes.ts";
import {
  kinfoProc,
  procFdinfo,
  procTaskinfo,
  procVnodepathinfo,
  record,
  SRUN,
  SSTOP,
  SZOMB,
  vnodeFdinfowithpath,
} from "./structs.ts";

const PTY_MAJOR = 16;
const ints = (values: number[]) => Buffer.from(Int32Array.from(values).buffer);
const numbersIn = (path: string) => readdirSync(`/proc/${path}`).map(Number).filter(Number.isInteger);

function stat(path: number | string) {
  const text = readFileSync(`/proc/${path}/stat`, "utf8");
  const [state, ...fields] = text.slice(text.lastIndexOf(")") + 2).split(" ");
  const [parent, group, session, device, foreground] = fields.map(Number);
  const name = text.slice(text.indexOf("(") + 1, text.lastIndexOf(")"));
  return { name, state, parent, group, session, device, foreground };
}

function kinfo(pid: number): Buffer[] {
  const found = attempt(() => stat(pid));
  if (!found) return [];
  const minor = (found.device & 0xff) | ((found.device >> 12) & 0xfff00);
  const values = {
    "kp_proc.p_stat": { T: SSTOP, Z: SZOMB }[found.state] ?? SRUN,
    "kp_proc.p_pid": pid,
    "kp_proc.p_comm": found.name,
    "kp_eproc.e_pgid": found.group,
    "kp_eproc.e_tdev": found.device ? (PTY_MAJOR << 24) | minor : -1,
    "kp_eproc.e_tpgid": Math.max(0, found.foreground),
  };
  return [record(kinfoProc, values)];
}

function argumentArea(pid: number): Buffer {
  const words = readFileSync(`/proc/${pid}/cmdline`);
  const program = Buffer.from(`${readlinkSync(`/proc/${pid}/exe`)}\0\0\0`);
  return Buffer.concat([ints([words.filter((byte) => byte === 0).length]), program, words, Buffer.from("KEY=value\0")]);
}

function askKernel(name: string): Buffer | undefined {
  const pid = Number(name.split(",").at(-1));
  if (name === "1,14,0") return Buffer.concat(numbersIn("").flatMap(kinfo));
  if (name === `1,14,1,${pid}`) return Buffer.concat(kinfo(pid));
  return name === `1,49,${pid}` ? argumentArea(pid) : undefined;
}

const ABOUT_PROCESS: Record<number, (pid: number) => Buffer> = {
  1: (pid) => Buffer.concat(numbersIn(`${pid}/fd`).map((fd) => record(procFdinfo, { proc_fd: fd }))),
  4: (pid) => {
    const running = numbersIn(`${pid}/task`).filter((thread) => stat(`${pid}/task/${thread}`).state === "R");
    return record(procTaskinfo, { pti_numrunning: running.length });
  },
  9: (pid) => record(procVnodepathinfo, { "pvi_cdir.vip_path": readlinkSync(`/proc/${pid}/cwd`) }),
};

/** As libproc does: the answer's size, and 0 for a failure. */
const fill = (answer: Buffer, ask: () => Buffer | false) => attempt(() => (ask() || undefined)?.copy(answer)) ?? 0;

/** `isWithheld` picks the processes that play another user's. */
function standInCalls(isWithheld: (name: string) => boolean): MacCalls {
  const isShown = (pid: number) => !isWithheld(stat(pid).name);
  const childrenOf = (pid: number) =>
    numbersIn(`${pid}/task`).flatMap((thread) =>
      readFileSync(`/proc/${pid}/task/${thread}/children`, "utf8").split(" ").filter(Boolean).map(Number),
    );
  return {
    sysctl(name, length, answer, size) {
      const found = attempt(() => (name[1] !== 49 || isShown(name[2])) && askKernel(name.subarray(0, length).join()));
      if (!found) return -1;
      size[0] = BigInt(answer ? found.copy(answer) : found.length);
      return 0;
    },
    getsid: (pid) => attempt(() => stat(pid).session) ?? -1,
    listPids: (kind, pid, answer) => fill(answer, () => kind === 6 && ints(childrenOf(pid))),
    pidInfo: (pid, subject, _, answer) => fill(answer, () => isShown(pid) && ABOUT_PROCESS[subject](pid)),
    descriptorInfo: (pid, descriptor, subject, answer) =>
      fill(answer, () => {
        const path = readlinkSync(`/proc/${pid}/fd/${descriptor}`);
        // A pipe or a socket is no vnode.
        const isVnode = path.startsWith("/");
        return isShown(pid) && subject === 2 && isVnode && record(vnodeFdinfowithpath, { "pvip.vip_path": path });
      }),
    pidPath: (pid, answer) => fill(answer, () => Buffer.from(readlinkSync(`/proc/${pid}/exe`))),
    ttyOf: (device) => `/dev/pts/${device & 0xffffff}`,
  };
}

/** Until the test ends, the product in this process sees processes through its macOS code. */
export function seeProcessesAsMac(isWithheld = (_name: string) => false): void {
  const replaced = replaceProcessTable(macosTable(() => standInCalls(isWithheld)));
  onTestFinished(() => void replaceProcessTable(replaced));
}
