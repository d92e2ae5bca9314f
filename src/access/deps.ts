import type { Dock } from "../dock/dock.ts";
import type { Approvals } from "./approvals.ts";
import type { Caller } from "./caller.ts";
import type { SeenFiles } from "./files/seen-files.ts";
import { Masker } from "./masking/masker.ts";
import type { Told } from "./results/told.ts";
import type { Unattended } from "./results/unattended.ts";
import type { Waits } from "./watching/waits.ts";
import type { Watches } from "./watching/watches.ts";

/** What the door works with. Nothing outside this folder gets hold of it. */
export interface AccessDeps extends Pick<Dock, "settings" | "shells" | "tabs" | "indicators" | "tmux"> {
  approvals: Approvals;
  told: Told;
  unattended: Unattended;
  waits: Waits;
  watches: Watches;
  seenFiles: SeenFiles;
}

/** One tool call inside the door. */
export type Call = Caller & AccessDeps;

/** One for each result, since it counts what it masks. */
export function newMasker({ settings }: Pick<AccessDeps, "settings">): Masker {
  return new Masker(settings.values["terminal.maskSecrets"]);
}
