import { cut } from "../common/cut.ts";

const NAMED_PATHS = 3;
const PATH_CHARS = 200;

const CAUSES = {
  unreadable: "in folders that could not be read",
  unsearched: "in folders that the search did not reach in time",
  surplus: "in the repositories beyond the limit on their number",
  config: "in what these config files point to, since git could not read them",
  link: "behind these symlinks, which can be replaced",
  missing: "in these paths, which git would use and which do not exist yet",
  tree: "in these folders, which are a working tree and its hooks folder at once",
  refused: "in these paths, which the system would not make read-only",
};

/** A place where a guard on git's files is called for, or may be, and cannot be set. */
export interface Gap {
  path: string;
  cause: keyof typeof CAUSES;
}

/** For the person and the agent. Null if there are none. */
export function describeGaps(gaps: Gap[]): string | null {
  const clauses = Object.entries(CAUSES).flatMap(([cause, words]) => {
    const paths = [...new Set(gaps.filter((gap) => gap.cause === cause).map(({ path }) => path))];
    const named = paths.slice(0, NAMED_PATHS).map((path) => cut(path, PATH_CHARS));
    const more = paths.length > NAMED_PATHS ? ` and ${paths.length - NAMED_PATHS} more` : "";
    return paths.length > 0 ? `${words}: ${named.join(", ")}${more}` : [];
  });
  if (clauses.length === 0) return null;
  return `Git's hooks and config are not guarded ${clauses.join("; nor ")}. What is written there can later run outside the sandbox.`;
}
