import type { Item, ToolItem } from "../../src/protocol/conversations.ts";
import { resultText } from "../../src/tools/tool.ts";

/** About 30 KB, and different for each call. */
export const outputOf = (index: number) => `output of ${index}\n${"a line of a long build log ....\n".repeat(940)}`;

export function largeCall(index: number, more: Partial<ToolItem> = {}): ToolItem {
  const id = `call-${index}`;
  const output = outputOf(index);
  const result = { status: "finished", exit_code: 0, output, truncated: false, terminal: "agent", cwd: "/" } as const;
  const call = { id, step: id, callId: id, name: "shell_execute", input: { command: `make part${index}` } };
  return { kind: "tool", ...call, outcome: { result, text: resultText(result) }, ...more };
}

export const largeCalls = (count: number) => Array.from({ length: count }, (_, index) => largeCall(index));

export function replies(count: number, name = "reply"): Item[] {
  return Array.from({ length: count }, (_, index) => {
    const id = `${name}-${index}`;
    return { kind: "assistant", id, step: id, text: `${name} ${index}${"\n\nmore".repeat(index % 3)}` };
  });
}
