import type { ReactNode } from "react";
import type { FileChange } from "../../protocol/files.ts";

export function DiffCount({
  change: { added, removed },
}: {
  change: Pick<FileChange, "added" | "removed">;
}): ReactNode {
  return (
    <span className="diff-count">
      <ins>+{added}</ins> <del>−{removed}</del>
    </span>
  );
}
