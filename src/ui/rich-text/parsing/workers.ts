import type { Job, Outcome } from "./jobs.ts";

/** With two, a text that takes for ever holds up no other. */
const MAX_WORKERS = 2;
const DEADLINE_MS = 30_000;
/** A worker keeps the memory of its largest job. */
const IDLE_MS = 20_000;

const waiting: (() => void)[] = [];
const idle: { worker: Worker; timer: number }[] = [];
let busy = 0;

function takeWorker(): Worker {
  const rested = idle.pop();
  clearTimeout(rested?.timer);
  return rested?.worker ?? new Worker(new URL("./parse-worker.ts", import.meta.url), { type: "module" });
}

function rest(worker: Worker): void {
  idle.push({ worker, timer: window.setTimeout(() => idle.shift()?.worker.terminate(), IDLE_MS) });
}

function startNext(): void {
  // The newest is the nearest to what the person looks at.
  if (busy < MAX_WORKERS) waiting.pop()?.();
}

/** Answers null if the job takes too long or the worker cannot be had. Returns the job's cancelling. */
export function inWorker<Of extends Job>(job: Of, answer: (outcome: Outcome<Of>) => void): () => void {
  let release: ((isFree: boolean) => void) | undefined;
  const start = (): void => {
    const worker = takeWorker();
    const end = (isFree: boolean, outcome: Outcome<Of>): void => {
      release?.(isFree);
      answer(outcome);
    };
    const deadline = setTimeout(() => end(false, null), DEADLINE_MS);
    busy++;
    release = (isFree) => {
      release = undefined;
      clearTimeout(deadline);
      worker.onmessage = worker.onerror = null;
      if (isFree) rest(worker);
      else worker.terminate();
      busy--;
      // Not at once: a closing transcript cancels all of its jobs, and each would start a worker for the next.
      queueMicrotask(startNext);
    };
    worker.onmessage = ({ data }: MessageEvent<Outcome<Of>>) => end(true, data);
    worker.onerror = () => end(false, null);
    worker.postMessage(job);
  };
  waiting.push(start);
  queueMicrotask(startNext);
  return () => {
    if (waiting.includes(start)) waiting.splice(waiting.indexOf(start), 1);
    release?.(false);
  };
}
