import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { finished, matching } from "../support/dock.ts";
import { makeHome } from "../support/home.ts";
import { connectMcp } from "../support/mcp.ts";

test("a command that prints 1 GB leaves the host's memory flat", { timeout: 900_000 }, async () => {
  // With room to spare V8 lets garbage pile up, which says nothing of what the host keeps.
  const env = { NODE_OPTIONS: "--max-old-space-size=64" };
  const { call, pid } = await connectMcp(makeHome({ settings: { codeExecution: { approvalMode: "auto-all" } }, env }));
  const peakMegabytes = () => Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;
  const print = (bytes: number) =>
    call("shell_execute", { command: `yes ${"x".repeat(99)} | head -c ${bytes}; echo end`, wait_seconds: 590 });
  // A tenth of it first, which fills the scrollback and the kept output.
  await print(1e8);
  const before = peakMegabytes();
  expect(await print(1e9)).toMatchObject({
    ...finished(matching(/\[… 999970004 characters left out[\s\S]*x\nend$/)),
    truncated: true,
  });
  console.log(
    `Peak memory: ${before.toFixed(0)} MB after 100 MB of output, ${peakMegabytes().toFixed(0)} MB after 1 GB more`,
  );
  expect(peakMegabytes() - before).toBeLessThan(50);
});
