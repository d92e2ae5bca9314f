// The kernel's records as a 64-bit program gets them, on Intel and Apple processors alike.
// A record of any other size has another layout, and is not read.

/** `struct kinfo_proc`, from sys/sysctl.h and sys/proc.h. */
const PROCESS = { bytes: 648, state: 36, pid: 40, name: 243, group: 564, device: 572, foregroundGroup: 576 };
const NAME_BYTES = 17;
const [STOPPED, ZOMBIE] = [4, 5];
const NO_DEVICE = -1;

/** The rest are from sys/proc_info.h. This is `struct proc_taskinfo`. */
export const TASK = { bytes: 96, runningThreads: 88 };
/** `struct proc_vnodepathinfo`. */
export const FOLDER = { bytes: 2352, path: 152 };
/** `struct vnode_fdinfowithpath`. */
export const OPEN_FILE = { bytes: 1200, path: 176 };
/** `struct proc_fdinfo`, which starts with the descriptor. */
export const DESCRIPTOR_BYTES = 8;
export const PID_BYTES = 4;
export const PATH_BYTES = 1024;

export interface ProcessRecord {
  pid: number;
  name: string;
  group: number;
  /** Of its controlling terminal. */
  device: number | undefined;
  foregroundGroup: number;
  isStopped: boolean;
}

function textAt(bytes: Buffer, offset: number, maxBytes: number): string {
  return bytes.toString("utf8", offset, offset + maxBytes).split("\0", 1)[0] ?? "";
}

function split(list: Buffer, recordBytes: number): Buffer[] {
  const length = list.length % recordBytes === 0 ? list.length / recordBytes : 0;
  return Array.from({ length }, (_, index) => list.subarray(index * recordBytes, (index + 1) * recordBytes));
}

/** Without the processes that have ended. */
export function parseProcesses(list: Buffer): ProcessRecord[] {
  return split(list, PROCESS.bytes)
    .filter((record) => record[PROCESS.state] !== ZOMBIE)
    .map((record) => {
      const device = record.readInt32LE(PROCESS.device);
      return {
        pid: record.readInt32LE(PROCESS.pid),
        name: textAt(record, PROCESS.name, NAME_BYTES),
        group: record.readInt32LE(PROCESS.group),
        device: device === NO_DEVICE ? undefined : device,
        foregroundGroup: record.readInt32LE(PROCESS.foregroundGroup),
        isStopped: record[PROCESS.state] === STOPPED,
      };
    });
}

/** The number at the start of each record. */
export function parseNumbers(list: Buffer, recordBytes: number): number[] {
  return split(list, recordBytes).map((record) => record.readInt32LE(0));
}

/** A count, the program's path, padding and the arguments. The environment that follows them is left alone. */
export function parseArguments(area: Buffer): string[] | undefined {
  let start = area.indexOf(0, 4);
  if (start < 0) return undefined;
  while (area[start] === 0) start++;
  const count = area.readInt32LE(0);
  const words = area.toString("utf8", start).split("\0");
  return count > 0 && count < words.length ? words.slice(0, count) : undefined;
}

export function parsePath(record: Buffer, layout: typeof FOLDER): string | undefined {
  return (record.length === layout.bytes && textAt(record, layout.path, PATH_BYTES)) || undefined;
}

export function parseRunningThreads(record: Buffer): number | undefined {
  return record.length === TASK.bytes ? record.readInt32LE(TASK.runningThreads) : undefined;
}

/** The path that a device has if it is a pseudo-terminal. */
export function ptyPath(device: number): string {
  return `/dev/ttys${String(device & 0xffffff).padStart(3, "0")}`;
}
