import { createHash } from "node:crypto";
import type { Access } from "../../access/access.ts";
import { hasImageName } from "../../access/files/image-file.ts";
import { untrusted } from "../../common/text.ts";
import { isUsableFolder } from "../../dock/folders.ts";
import { type Mentionables, type MentionPreview, TERMINAL_MENTION } from "../../protocol/attachments.ts";
import type { Conversation } from "../../protocol/conversations.ts";
import type { FileResult } from "../../protocol/files.ts";
import type { ListResult } from "../../protocol/results.ts";
import { resultText } from "../../tools/tool.ts";

const MAX_LISTED_FILES = 300_000;
const FILE_START = { firstLine: 1, lines: 2000 };
const TERMINAL_LINES = 200;

/** By a refusal's reason. Its own message speaks to an agent. */
const WORDS: Record<string, string> = {
  missing: "does not exist",
  private: "is private: credentials, shell history and Tandem's own data never go to a model",
  outside: "is outside the conversation's folder, or a symlink leads out of it",
  binary: "is a binary file, and only text and images can be sent",
};

type Terminal = ListResult["terminals"][number];

function digestOf(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}

/** Two tabs can have one name, and a name changes with the program, so only this part of a mention decides. */
function tagOf({ id }: Terminal): string {
  return id === "agent" ? id : digestOf(id).slice(0, 6);
}

function mentionOf(terminal: Terminal): string {
  const words = terminal.id === "agent" ? [] : (terminal.name.match(/[\p{L}\p{N}]+/gu) ?? []).slice(0, 3);
  return TERMINAL_MENTION + [...words, tagOf(terminal)].join("-");
}

function problemWith(mention: string, { reason = "", message }: FileResult): MentionPreview {
  const problem = WORDS[reason] ? `@${mention} ${WORDS[reason]}.` : `@${mention} cannot be sent. ${message}`;
  return { problem, isMissing: reason === "missing" };
}

/** What an `@` in a message can name, and what it then sends. All of it comes through the door, as a tool's result does. */
export class Mentions {
  constructor(private readonly access: Access) {}

  async list(conversation: Conversation, knownVersion: string | undefined): Promise<Mentionables> {
    const { access } = this;
    const [{ paths, isWhole }, { terminals }] = await Promise.all([
      access.search.list(conversation, access.files.locate(conversation, ""), MAX_LISTED_FILES),
      access.list({ conversation }),
    ]);
    const readable: Terminal[] = [];
    for (const terminal of terminals) {
      const request = { terminal: terminal.id, lines: 1, skip: 0, offset: 0, isPreview: true };
      if (terminal.access !== "none" && (await access.read({ conversation }, request)).status === "ok")
        readable.push(terminal);
    }
    const lines = paths.join("\n");
    const version = digestOf(lines);
    return {
      version,
      paths: version === knownVersion ? undefined : lines,
      isWhole,
      terminals: readable.map((terminal) => ({ mention: mentionOf(terminal), name: terminal.name })),
    };
  }

  /** After a preview, the agent does not count as having read anything. */
  read(conversation: Conversation, mention: string, isPreview: boolean): Promise<MentionPreview> {
    if (mention.startsWith(TERMINAL_MENTION)) return this.readTerminal(conversation, mention, isPreview);
    return isUsableFolder(this.access.files.locate(conversation, mention))
      ? this.readFolder(conversation, mention)
      : this.readFile(conversation, mention, isPreview);
  }

  private async readFile(conversation: Conversation, name: string, isPreview: boolean): Promise<MentionPreview> {
    const { files, notes } = this.access;
    const result = await files.read(conversation, name, FILE_START, undefined, undefined, isPreview);
    if (result.status !== "ok") return problemWith(name, result);
    const { image, base64, lines = 0, total_lines, masked, path } = result;
    if (image) return { attachment: { type: "image", name, image }, base64 };
    if (hasImageName(name)) return { problem: `@${name} is not a PNG, JPEG, GIF or WebP image.`, isMissing: false };
    const read = resultText({ ...result, notes: (await notes.below(conversation, path)).notes });
    const text = `The person attached this file, as file_read gives it:\n${read}`;
    const isPart = lines !== total_lines || undefined;
    return { attachment: { type: "file", name, text, lines, masked, isPart } };
  }

  private async readFolder(conversation: Conversation, name: string): Promise<MentionPreview> {
    const signal = new AbortController().signal;
    const result = await this.access.search.search({ conversation, signal }, { path: name });
    if (result.status !== "ok") return problemWith(name, result);
    const { matches: lines = 0, masked, truncated } = result;
    const text = `The person attached this folder, as file_search lists it:\n${resultText(result)}`;
    return { attachment: { type: "folder", name, text, lines, masked, isPart: truncated || undefined } };
  }

  private async readTerminal(conversation: Conversation, mention: string, isPreview: boolean): Promise<MentionPreview> {
    const refuse = (why: string): MentionPreview => ({ problem: `@${mention} ${why}.`, isMissing: false });
    const { terminals } = await this.access.list({ conversation });
    const terminal = terminals.find((one) => tagOf(one) === mention.split(/[:-]/).at(-1));
    if (!terminal) return refuse("is not an open terminal");
    if (terminal.access === "none") return refuse("is not shared with the agent");
    const { id, name, access } = terminal;
    const request = { terminal: id, lines: TERMINAL_LINES, skip: 0, offset: 0, isPreview };
    const { status, message, text: screen, lines = 0, masked } = await this.access.read({ conversation }, request);
    if (status === "hidden_input") return refuse("is at a password prompt");
    if (status !== "ok") return { problem: `@${mention} cannot be sent. ${message}`, isMissing: false };
    const lead = `The person attached the end of a terminal as @${mention} (terminal "${id}", access "${access}"):`;
    const text = [lead, untrusted(`Terminal: ${name}\n${screen}`), message].filter(Boolean).join("\n");
    return { attachment: { type: "terminal", name, text, lines, masked } };
  }
}
