// React draws once for each task that changes a store. A page that took each of a fast turn's messages in its own task
// could fall ever further behind, with a key's echo at the end of the queue. So those that have piled up share one task.

const waiting: (() => void)[] = [];
// Unlike a timer it adds no delay, and is not slowed in a hidden page.
const { port1, port2 } = new MessageChannel();

export const backlog = {
  /** Does it once the messages that have come so far have been read. */
  add(work: () => void): void {
    if (waiting.push(work) === 1) port2.postMessage(null);
  },
  /** Does it now, unless that would overtake something. */
  doInOrder(work: () => void): void {
    if (waiting.length > 0) waiting.push(work);
    else work();
  },
  /** Does all that waits, in order. */
  workOff(): void {
    for (const work of waiting.splice(0)) work();
  },
};

port1.onmessage = backlog.workOff;
