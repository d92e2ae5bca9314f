import { readFileSync } from "node:fs";
import { z } from "zod";
import { attempt } from "../common/problem.ts";
import type { Paths } from "./paths.ts";

const ADDRESS = z.object({ port: z.int(), controlSecret: z.string(), agentSecret: z.string() });
/** How another `tandem` command reaches the running app. */
export type InstanceAddress = z.infer<typeof ADDRESS>;

export function readInstanceAddress(paths: Pick<Paths, "instance">): InstanceAddress | undefined {
  return attempt(() => ADDRESS.parse(JSON.parse(readFileSync(paths.instance, "utf8"))));
}
