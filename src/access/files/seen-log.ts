import { appendFileSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";

const sighting = z.object({
  path: z.string(),
  /** Of the bytes that the agent last read or wrote. */
  digest: z.string(),
  /** The encoding that the agent named for those bytes. */
  encoding: z.string().optional(),
  /** Of the file when it was last looked at. */
  stamp: z.string(),
  /** Who has changed it since the agent saw it. "other" stands until the agent has read it again. */
  changedBy: z.enum(["agent", "other"]).optional(),
  /** After a change of somebody else's, how many lines from the top the agent has read again. */
  linesReadAgain: z.number().optional(),
});

/** What one conversation knows of one file. */
export type Sighting = z.infer<typeof sighting>;

function parse(line: string): Sighting[] {
  try {
    return [sighting.parse(JSON.parse(line))];
  } catch {
    return [];
  }
}

/** Keeps each conversation's sightings across a restart, since its model still remembers the files then. */
export class SeenLog {
  constructor(private readonly folder: string) {}

  /** Oldest first. A line that a kill cut short is passed over. */
  load(conversationId: string): Sighting[] {
    try {
      return readFileSync(this.pathOf(conversationId), "utf8").split("\n").flatMap(parse);
    } catch {
      return [];
    }
  }

  add(conversationId: string, entry: Sighting): void {
    try {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      appendFileSync(this.pathOf(conversationId), `\n${JSON.stringify(entry)}`);
    } catch {
      // A full disk must not stop a read. The sighting holds until Tandem quits.
    }
  }

  delete(conversationId: string): void {
    rmSync(this.pathOf(conversationId), { force: true });
  }

  private pathOf(conversationId: string): string {
    return join(this.folder, `${encodeURIComponent(conversationId)}.jsonl`);
  }
}
