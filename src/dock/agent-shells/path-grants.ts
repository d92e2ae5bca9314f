import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { z } from "zod";
import { attempt, messageOf, Problem } from "../../common/problem.ts";
import type { OpenedPath, PathGrant } from "../../protocol/reach.ts";
import { realPath } from "../../sandbox/sandbox.ts";

const STORED = z.array(
  z.object({
    id: z.string(),
    path: z.string(),
    access: z.enum(["read", "write"]),
    scope: z.enum(["conversation", "project"]),
    /** The conversation's id, or the project's real folder. */
    holder: z.string(),
  }),
);

type Stored = z.output<typeof STORED>;

/** By scope, whose grants hold for a conversation. */
export type Holders = Record<PathGrant["scope"], string>;

export function isSameOpening(one: OpenedPath, other: OpenedPath): boolean {
  return one.path === other.path && one.access === other.access;
}

/** The paths that the person has opened on cards. Every Tandem process of theirs follows the one file. */
export class PathGrants {
  private read: { stamp: string | undefined; grants: Stored; problem?: string } = { stamp: undefined, grants: [] };

  constructor(
    private readonly file: string,
    private readonly onChange: () => void,
  ) {}

  get problem(): string | undefined {
    return this.current().problem;
  }

  of(holders: Holders): PathGrant[] {
    return this.current().grants.flatMap(({ holder, ...grant }) => (holder === holders[grant.scope] ? grant : []));
  }

  /** Without a path that has since become a symlink: it would lead to something that no card showed. */
  inForce(holders: Holders): OpenedPath[] {
    const real = this.of(holders).filter(({ path }) => realPath(path) === path);
    return real
      .filter((grant, index) => real.findIndex((other) => isSameOpening(grant, other)) === index)
      .map(({ path, access }) => ({ path, access }));
  }

  add(opened: OpenedPath, scope: PathGrant["scope"], holders: Holders): void {
    if (this.of(holders).some((grant) => grant.scope === scope && isSameOpening(grant, opened))) return;
    this.save([...this.current().grants, { id: randomUUID(), ...opened, scope, holder: holders[scope] }]);
  }

  revoke(id: string): void {
    this.remove((grant) => grant.id === id);
  }

  forgetConversation(conversationId: string): void {
    this.remove(({ scope, holder }) => scope === "conversation" && holder === conversationId);
  }

  private remove(goes: (grant: Stored[number]) => boolean): void {
    const { grants } = this.current();
    if (grants.some(goes)) this.save(grants.filter((grant) => !goes(grant)));
  }

  private save(grants: Stored): void {
    if (this.problem) throw new Problem(this.problem);
    try {
      mkdirSync(dirname(this.file), { recursive: true, mode: 0o700 });
      writeFileAtomic.sync(this.file, `${JSON.stringify(grants, null, 2)}\n`, { mode: 0o600 });
    } catch (error) {
      throw new Problem(`The change could not be saved (${messageOf(error)}), so it has not been made.`);
    }
    this.onChange();
  }

  private current(): PathGrants["read"] {
    const entry = attempt(() => statSync(this.file, { throwIfNoEntry: false }));
    const stamp = entry && `${entry.ino} ${entry.size} ${entry.ctimeMs}`;
    if (stamp === this.read.stamp) return this.read;
    const grants = entry ? attempt(() => STORED.parse(JSON.parse(readFileSync(this.file, "utf8").trim() || "[]"))) : [];
    const problem = `${this.file} cannot be read as a list of granted paths, so none of them is open. Mend or delete it.`;
    this.read = grants ? { stamp, grants } : { stamp, grants: [], problem };
    return this.read;
  }
}
