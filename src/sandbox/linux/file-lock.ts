import koffi from "koffi";

const OPERATIONS = { shared: 1, exclusive: 2 };
const NO_WAIT = 4;

let flock: ((fd: number, operation: number) => number) | undefined;

/** Whether the lock was free. It goes when the descriptor is closed, so also with a killed process. */
export function tryLock(fd: number, kind: keyof typeof OPERATIONS): boolean {
  flock ??= koffi.load("libc.so.6").func("int flock(int, int)");
  return flock(fd, OPERATIONS[kind] | NO_WAIT) === 0;
}
