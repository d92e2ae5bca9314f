import { randomUUID } from "node:crypto";
import type { Access } from "../../access/access.ts";
import type { Checkpoints } from "../../changes/checkpoints.ts";
import { causeOf } from "../../changes/faults.ts";
import type { Recorder } from "../../changes/recorder.ts";
import { Problem } from "../../common/problem.ts";
import type { Dock } from "../../dock/dock.ts";
import type { AgentOffer } from "../../protocol/agents.ts";
import type { ChangeSummary } from "../../protocol/changes.ts";
import type { Conversation } from "../../protocol/conversations.ts";
import type { Conversations } from "../conversations.ts";
import { Recording, type RecordingDeps } from "./recording.ts";

interface ChangesDeps {
  checkpoints: Checkpoints;
  conversations: Conversations;
  dock: Dock;
  access: Access;
}

/** Joins conversations to the checkpoints of their folders. */
export class Changes {
  /** By conversation: the fault that the person was last told of. */
  private readonly told = new Map<string, string>();
  /** By conversation: where it last wanted a checkpoint. */
  private readonly folders = new Map<string, string>();
  private isClosed = false;

  constructor(private readonly deps: ChangesDeps) {
    deps.checkpoints.sweep((id) => deps.conversations.has(id));
  }

  /** Takes the first checkpoint ahead of need. */
  prepare(conversation: Conversation): void {
    // The first command says what is wrong.
    this.recorderOf(conversation)
      .then((recorder) => recorder?.lookAhead())
      .catch(causeOf);
  }

  /** The person has changed their message. */
  noteTyping(conversation: Conversation): void {
    const { checkpoints, dock } = this.deps;
    checkpoints.loaded(dock.shells.folderFor(conversation))?.giveWay();
    this.prepare(conversation);
  }

  async beginTurn(
    conversation: Conversation,
    reach: AgentOffer["reach"] | undefined,
    signal: AbortSignal,
  ): Promise<Recording> {
    this.told.delete(conversation.id);
    const recording = new Recording(this.recordingDeps(conversation, reach === "unknown"), randomUUID());
    await recording.start(reach, signal);
    return recording;
  }

  outsideTurn(conversation: Conversation): Recording {
    return new Recording(this.recordingDeps(conversation, false));
  }

  /** For a folder in which the conversation has entries. It may have gone since. */
  async recorderFor(conversationId: string, folder: string): Promise<Recorder> {
    const { checkpoints, access } = this.deps;
    return (
      checkpoints.loaded(folder) ?? this.open({ ...(await access.placeOf({ id: conversationId, folder })), folder })
    );
  }

  /** For a conversation that has been deleted. */
  async forget(conversationId: string): Promise<void> {
    const lastFolder = this.folders.get(conversationId);
    this.told.delete(conversationId);
    this.folders.delete(conversationId);
    await this.deps.checkpoints.forget(
      conversationId,
      (folder) => this.recorderFor(conversationId, folder),
      lastFolder,
    );
  }

  addSum(conversationId: string, id: string, changed: ChangeSummary): void {
    const { conversations } = this.deps;
    if (this.isOpen(conversationId))
      conversations.transcript(conversationId).put({ kind: "changes", id, text: "", changed });
  }

  close(): Promise<void> {
    this.isClosed = true;
    return this.deps.checkpoints.close();
  }

  private isOpen(conversationId: string): boolean {
    return !this.isClosed && this.deps.conversations.canLoad(conversationId);
  }

  private open(place: Parameters<Checkpoints["open"]>[0]): Recorder {
    if (this.isClosed) throw new Problem("Tandem is quitting");
    return this.deps.checkpoints.open(place);
  }

  private async recorderOf(conversation: Conversation, actsAlone = false): Promise<Recorder | undefined> {
    const { checkpoints, dock, access } = this.deps;
    const folder = dock.shells.folderFor(conversation);
    this.folders.set(conversation.id, folder);
    const loaded = checkpoints.loaded(folder);
    if (loaded?.scanner.root) return loaded;
    const place = await access.placeOf(conversation);
    if (place.isProject) return this.open(place);
    // The sandbox lets nothing be written there.
    if (!actsAlone && (await dock.shells.isSandboxed(conversation.id))) return undefined;
    throw new Problem(`${place.folder} is not a project folder. Choose one with /cd`);
  }

  private recordingDeps(conversation: Conversation, actsAlone: boolean): RecordingDeps {
    const { id } = conversation;
    const { conversations } = this.deps;
    return {
      conversationId: id,
      isAlive: () => conversations.has(id),
      recorder: () => this.recorderOf(conversation, actsAlone),
      amendRow: (rowId, changed) => {
        const transcript = this.isOpen(id) ? conversations.transcript(id) : undefined;
        const row = transcript?.items.findLast((item) => item.id === rowId);
        if (row?.kind === "tool") transcript?.put({ ...row, changed });
      },
      addSum: (turnId, changed) => this.addSum(id, turnId, changed),
      isNews: (note) => this.told.get(id) !== note && Boolean(this.told.set(id, note)),
    };
  }
}
