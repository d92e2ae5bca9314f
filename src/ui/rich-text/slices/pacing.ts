/** A weight is about one for each character to parse or lay out, and this for each element to make. */
export const ELEMENT_WEIGHT = 24;
/** What is drawn in one go, in a frame or two. */
export const SLICE_WEIGHT = 6000;
/** What one task may parse and draw, however many texts it brings into the page. */
const TASK_WEIGHT = 40_000;

let spent: number | undefined;

/** Whether the present task has room for this work. If so, it is counted. */
export function fitsInTask(weight: number): boolean {
  if (spent === undefined) {
    spent = 0;
    setTimeout(() => {
      spent = undefined;
    });
  }
  if (spent + weight > TASK_WEIGHT) return false;
  spent += weight;
  return true;
}

const waiting: (() => void)[] = [];
let isRunning = false;

function runNext(): void {
  const work = waiting.pop();
  isRunning = work !== undefined;
  if (isRunning) setTimeout(runNext);
  work?.();
}

/** Gives `work` a task to itself. The newest goes first, being nearest to what the person looks at. Returns its cancelling. */
export function inOwnTask(work: () => void): () => void {
  waiting.push(work);
  if (!isRunning) setTimeout(runNext);
  isRunning = true;
  return () => {
    if (waiting.includes(work)) waiting.splice(waiting.indexOf(work), 1);
  };
}
