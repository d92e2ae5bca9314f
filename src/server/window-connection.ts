import { type BirpcReturn, createBirpc } from "birpc";
import type { WebSocket } from "ws";
import { z } from "zod";
import { messageOf, Problem } from "../common/problem.ts";
import {
  CALL_INPUTS,
  type CallHandlers,
  type CallName,
  type Reply,
  type StateUpdate,
  type WindowEvents,
} from "../protocol/calls.ts";
import { decodeFrame, FRAME, POLICY_VIOLATION } from "../protocol/frames.ts";
import type { Deps } from "./deps.ts";
import { createHandlers } from "./handlers.ts";
import { Outbox } from "./outbox.ts";
import { PathWatch } from "./path-watch.ts";
import { SnapshotOffer } from "./snapshot-offer.ts";
import type { StateFeed } from "./state-feed.ts";
import { Views } from "./terminal-stream.ts";
import { TranscriptStream } from "./transcript-stream.ts";

const REQUEST = z.object({
  t: z.literal("q"),
  i: z.string().optional(),
  m: z.string().refine((name) => Object.hasOwn(CALL_INPUTS, name)),
  a: z.array(z.unknown()),
});

/** One authenticated window's socket: calls and events as text, terminal streams as binary frames. */
export class WindowConnection {
  private readonly window: BirpcReturn<WindowEvents, object>;
  private readonly outbox: Outbox;

  constructor(
    private readonly socket: WebSocket,
    deps: Deps,
    private readonly feed: StateFeed,
  ) {
    this.outbox = new Outbox(socket);
    this.outbox.hurry();
    const views = new Views(this.outbox, (terminal) => deps.dock.launcher.giveWayTo(terminal));
    const offer = new SnapshotOffer(deps, (snapshot) => void this.window.snapshot(snapshot));
    const pathWatch = new PathWatch((paths) => void this.window.pathsChanged(paths));
    const changes = new TranscriptStream(deps.conversations, this.outbox, () => this.window);
    const handlers = createHandlers(deps, views, offer, pathWatch, changes);
    const names = Object.keys(CALL_INPUTS) as CallName[];
    const calls = Object.fromEntries(
      names.map((name) => [name, (input: unknown) => this.dispatch(handlers, name, input)]),
    );
    this.window = createBirpc<WindowEvents, object>(calls, {
      eventNames: [
        "state",
        "transcript",
        "transcriptPage",
        "transcriptChanges",
        "snapshot",
        "showConversation",
        "pathsChanged",
      ],
      post: (message) => {
        changes.flush();
        this.outbox.send(JSON.stringify(message));
      },
      on: (receive) =>
        socket.on("message", (data: Buffer, isBinary) =>
          isBinary ? this.receiveFrame(data, views) : this.receiveText(data, receive),
        ),
    });

    const onUpdate = (update: StateUpdate): void => void this.window.state(update);
    const refreshOffer = (): void => offer.refreshSoon();
    feed.on("update", onUpdate).on("stale", refreshOffer);
    deps.conversations.setMaxListeners(0).on("transcript", changes.add);
    socket.on("error", () => socket.terminate());
    socket.on("close", () => {
      feed.off("update", onUpdate).off("stale", refreshOffer);
      offer.dispose();
      pathWatch.dispose();
      deps.conversations.off("transcript", changes.add);
      views.detachAll();
    });
    onUpdate(feed.wholeState());
  }

  showConversation(conversationId: string): void {
    this.feed.flush();
    void this.window.showConversation(conversationId);
  }

  private receiveFrame(data: Buffer, views: Views): void {
    const frame = decodeFrame(data);
    if (frame?.type === FRAME.progress) {
      const count = Buffer.from(frame.payload).toString();
      if (/^\d+$/.test(count)) this.outbox.noteProgress(Number(count));
    } else if (frame) views.receive(frame);
  }

  private receiveText(data: Buffer, receive: (request: unknown) => void): void {
    try {
      receive(REQUEST.parse(JSON.parse(data.toString())));
    } catch {
      this.socket.close(POLICY_VIOLATION, "Not a call that Tandem knows");
    }
  }

  private async dispatch(handlers: CallHandlers, name: CallName, input: unknown): Promise<Reply<unknown>> {
    try {
      const parsed = CALL_INPUTS[name].safeParse(input);
      if (!parsed.success) return { ok: false, message: z.prettifyError(parsed.error) };
      const value: unknown = await handlers[name](parsed.data as never);
      this.feed.flush();
      return { ok: true, value };
    } catch (error) {
      if (!(error instanceof Problem)) console.error(error);
      return { ok: false, message: messageOf(error) };
    } finally {
      this.outbox.hurry();
    }
  }
}
