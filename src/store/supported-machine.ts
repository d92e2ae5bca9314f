import { Problem } from "../common/problem.ts";

/** libsql has no build for these, and would fail with the name of a package that does not exist. */
export function requireSupportedMachine({ platform, arch }: Pick<NodeJS.Process, "platform" | "arch">): void {
  if (platform !== "win32" || arch === "x64") return;
  const [kind, how] = arch === "arm64" ? ["Windows on ARM", ", which Windows 11 runs there too"] : ["32-bit Node", ""];
  throw new Problem(
    `libsql, the database library that Tandem uses, has no build for ${kind}. Install the x64 version of Node${how}, ` +
      "and then install Tandem again with it. Or run Tandem under WSL.",
  );
}
