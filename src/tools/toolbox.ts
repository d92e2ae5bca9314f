import type { Access } from "../access/access.ts";
import type { Caller } from "../access/caller.ts";
import { cut } from "../common/text.ts";
import type { ToolOutcome } from "../protocol/results.ts";
import { fileEdit, fileRead, fileSearch, fileWrite } from "./file-tools.ts";
import { sandboxRequest } from "./sandbox-request.ts";
import { shellExecute } from "./shell-execute.ts";
import {
  terminalList,
  terminalRead,
  terminalRequest,
  terminalRun,
  terminalSend,
  terminalWait,
  terminalWatch,
} from "./terminal-tools.ts";
import type { Tool } from "./tool.ts";

export const TOOLS: readonly Tool[] = [
  shellExecute,
  terminalRun,
  terminalWait,
  terminalSend,
  terminalRead,
  terminalList,
  terminalWatch,
  terminalRequest,
  fileRead,
  fileWrite,
  fileEdit,
  fileSearch,
  sandboxRequest,
];

function findTool(name: string): Tool | undefined {
  return TOOLS.find((tool) => tool.name === name);
}

/** An answer in the tool's own shape, for a call that was not carried out. */
export function refuseCall(name: string, message: string): ToolOutcome {
  return (findTool(name) ?? terminalRead).refuse(message);
}

export async function callTool(name: string, input: unknown, access: Access, caller: Caller): Promise<ToolOutcome> {
  const tool = findTool(name);
  if (tool) return tool.call(input, access, caller);
  const names = TOOLS.map((known) => known.name).join(", ");
  return refuseCall(name, `There is no tool "${cut(name, 100)}". The tools are ${names}.`);
}
