export type PathAccess = "read" | "write";

/** A real path that the person has opened to an agent on a card. */
export interface OpenedPath {
  path: string;
  access: PathAccess;
}

export interface PathGrant extends OpenedPath {
  id: string;
  scope: "conversation" | "project";
}

/** A grant that has been revoked, and that a running sandbox still has. */
export interface LingeringGrant extends OpenedPath {
  /** The programs that keep it until they end. Empty if only the idle shell does. */
  jobs: string[];
}

/** What a conversation's agent can reach. */
export interface Reach {
  granted: PathGrant[];
  fromSettings: OpenedPath[];
  lingering: LingeringGrant[];
  /** Why the stored grants allow nothing, if they cannot be read. */
  problem: string | null;
}

/** The answer to a request for a path. */
export interface PathResult {
  status: "ok" | "refused" | "denied";
  message: string;
}
