import { randomUUID } from "node:crypto";
import type { Access } from "../access/access.ts";
import { AGENT_TERMINAL } from "../access/caller.ts";
import { untrusted } from "../common/text.ts";
import type { Dock } from "../dock/dock.ts";
import type { Briefing, CommandNews, Conversation, Item, NoteItem } from "../protocol/conversations.ts";
import type { Conversations } from "./conversations.ts";

/**
 * All that a conversation's agent has yet to hear, apart from the person's messages, reaches its transcript here.
 * The inbox keeps nothing: news waits at the door, and a change is found by comparing the transcript with the present.
 */
export class Inbox {
  constructor(private readonly deps: { conversations: Conversations; dock: Dock; access: Access }) {}

  /** Adds a row for each command that has ended or waits for input. */
  deliverNews(conversationId: string): void {
    const { conversations, access } = this.deps;
    for (const news of access.unattended.take(conversationId)) {
      if (!conversations.canLoad(conversationId)) return;
      conversations.transcript(conversationId).put({ kind: "news", id: randomUUID(), text: newsText(news), ...news });
    }
  }

  /** For an agent that keeps its first briefing. That one is stored with the message, and a change is a note. */
  deliverBriefing(conversationId: string, briefing: Briefing): void {
    const transcript = this.deps.conversations.transcript(conversationId);
    const known = transcript.items.map((item) => ("briefing" in item ? item.briefing : undefined)).findLast(Boolean);
    const message = transcript.items.findLast((item) => item.kind === "user");
    if (!known && message) transcript.put({ ...message, briefing });
    else if (known && (known.folder !== briefing.folder || known.notes !== briefing.notes))
      transcript.put({ kind: "note", id: randomUUID(), text: changeText(known, briefing), briefing });
  }

  deliverFolderNote(conversation: Conversation): void {
    const transcript = this.deps.conversations.transcript(conversation.id);
    const note = folderNote(conversation, transcript.items, this.deps.dock);
    if (note) transcript.put(note);
  }
}

/** The news as a model reads it. */
function newsText(news: CommandNews): string {
  const how = news.endedWithShell ? ", because its tab was closed or its shell ended" : "";
  const events = {
    ended: `ended with exit code ${news.exitCode}${how}`,
    waiting: "began to wait for input",
    "hidden-input": "reached a hidden-input prompt, which only the person can answer",
  };
  const which = `${JSON.stringify(news.command)} (terminal "${news.terminal}", command_id "${news.commandId}")`;
  const output = news.tail ? ` Its last output:\n${untrusted(news.tail)}` : "";
  return `[From Tandem, not the person] While you were idle, your command ${which} ${events[news.event]}.${output}`;
}

function changeText(known: Briefing, { folder, notes }: Briefing): string {
  const changes = [
    folder !== known.folder &&
      `The conversation's folder is now ${JSON.stringify(folder)}. What your instructions say of the folder holds for this one.`,
    known.notes && notes !== known.notes && "What you were told of AGENTS.md no longer holds.",
    !known.notes && notes && "There is now an AGENTS.md.",
  ];
  return `[${changes.filter(Boolean).join(" ")}]${notes === known.notes ? "" : notes}`;
}

function shellFolderIn(item: Item): string | undefined {
  if (item.kind === "note") return item.cwd;
  const result = item.kind === "tool" ? item.outcome?.result : undefined;
  return result && "cwd" in result && result.terminal === AGENT_TERMINAL ? result.cwd : undefined;
}

/** Tells the model that its folder has gone or come back, or where its shell is if it last knew it to be elsewhere. */
function folderNote(conversation: Conversation, items: readonly Item[], { shells }: Dock): NoteItem | undefined {
  const folder = shells.folderFor(conversation);
  const missingFolder = shells.missingFolder(conversation);
  const note = { kind: "note", id: randomUUID(), folder: missingFolder ?? folder, missingFolder } as const;
  const toldMissing = items.findLast(
    (item): item is NoteItem => item.kind === "note" && "folder" in item,
  )?.missingFolder;
  if (missingFolder) {
    const text = `[The conversation's folder, ${JSON.stringify(missingFolder)}, no longer exists.]`;
    return missingFolder === toldMissing ? undefined : { ...note, text };
  }
  if (folder === toldMissing)
    return { ...note, text: `[The conversation's folder, ${JSON.stringify(folder)}, exists again.]` };
  const shell = shells.all.get(conversation.id);
  const cwd = shell?.rules.folder === folder ? shell.terminal.cwd : folder;
  const known =
    items.map(shellFolderIn).findLast(Boolean) ?? items.find((item) => item.kind === "user")?.folder ?? folder;
  if (cwd === known) {
    // A turn that is continued has no message to record the new folder for the links in its replies.
    const recorded = items.map((item) => ("folder" in item ? item.folder : undefined)).findLast(Boolean) ?? folder;
    return recorded === folder ? undefined : { ...note, text: "" };
  }
  const [from, to] = [known, cwd].map((path) => JSON.stringify(path));
  const text = shell
    ? `[The person has changed your shell's folder from ${from} to ${to}.]`
    : `[Your shell is not running, so do not count on being in ${from}. The conversation's folder is ${to}.]`;
  return { ...note, text, cwd };
}
