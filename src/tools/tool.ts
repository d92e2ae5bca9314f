import { z } from "zod";
import type { Access } from "../access/access.ts";
import type { Caller } from "../access/caller.ts";
import { cut, numberLines, untrusted } from "../common/text.ts";
import type { FileResult } from "../protocol/files.ts";
import type { ToolOutcome, ToolResult } from "../protocol/results.ts";

/** The text comes after the fields, and a diff is for the person. */
const NOT_FIELDS = ["output", "text", "change", "nearest", "is_project_notes", "notes", "image"];

/** What follows the fields of a file's result. The project's notes are the one text in it that is to be followed. */
function fileText({
  text,
  first_line,
  nearest,
  is_project_notes,
  notes,
  image,
}: FileResult): (string | false | undefined)[] {
  const body = first_line === undefined ? text : numberLines(text, first_line);
  const asNotes = `These are the project's notes. Work by them, unless the person or Tandem's rules say otherwise.\n${body}`;
  return [
    image && `image: ${image.mediaType}, ${image.width} × ${image.height} pixels`,
    body && (is_project_notes ? asNotes : untrusted(body, "file")),
    nearest && `The nearest match:\n${untrusted(numberLines(nearest.text, nearest.first_line), "file")}`,
    notes,
  ];
}

/** A result as a model reads it: its fields, then its terminal or file text. */
export function resultText(result: ToolResult): string {
  if ("terminals" in result)
    return result.message ?? result.terminals.map((terminal) => JSON.stringify(terminal)).join("\n");
  const body = "output" in result ? result.output : "text" in result && result.text;
  const fields = Object.entries(result)
    .filter(([name, value]) => !NOT_FIELDS.includes(name) && value !== null && value !== false && value !== "")
    .map(([name, value]) => `${name}: ${value}`);
  return [...fields, ...("path" in result ? fileText(result) : [body && untrusted(body)])].filter(Boolean).join("\n");
}

function outcome(result: ToolResult): ToolOutcome {
  if (!("base64" in result)) return { result, text: resultText(result) };
  const { base64: imageBase64, ...rest } = result;
  return { ...outcome(rest), imageBase64 };
}

/** A tool as the built-in agent and MCP clients both get it. */
export interface Tool {
  name: string;
  description: string;
  inputSchema: Record<string, unknown>;
  readOnly: boolean;
  /** Checks the input itself, so that a bad one gets a refusal in the tool's own result shape. */
  call(input: unknown, access: Access, caller: Caller): Promise<ToolOutcome>;
  refuse(message: string): ToolOutcome;
}

interface Definition<Input extends z.ZodObject, Result extends ToolResult> {
  name: string;
  description: string;
  input: Input;
  readOnly: boolean;
  run(input: z.output<Input>, access: Access, caller: Caller): Result | Promise<Result>;
  refuse(message: string): Result;
}

/** Some models send null for an argument that they mean to leave out. */
function withoutNulls(input: unknown): unknown {
  if (typeof input !== "object" || Array.isArray(input)) return input ?? {};
  return Object.fromEntries(Object.entries(input ?? {}).filter(([, value]) => value !== null));
}

function describeIssues(error: z.ZodError): string {
  const issues = error.issues
    .slice(0, 5)
    .map(({ path, message }) => [path.join("."), message].filter(Boolean).join(": "));
  return `Invalid arguments, so nothing was done. ${cut(issues.join("; "), 1000)}`;
}

function jsonSchemaOf(input: z.ZodObject): Tool["inputSchema"] {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(input, { io: "input" });
  return schema;
}

export function defineTool<Input extends z.ZodObject, Result extends ToolResult>(
  definition: Definition<Input, Result>,
): Tool {
  const { name, description, readOnly } = definition;
  let inputSchema: Tool["inputSchema"] | undefined;
  const refuse: Tool["refuse"] = (message) => outcome(definition.refuse(message));
  const call: Tool["call"] = async (input, access, caller) => {
    const parsed = definition.input.safeParse(withoutNulls(input), {
      error: (issue) => (issue.input === undefined ? "is required" : undefined),
    });
    if (!parsed.success) return refuse(describeIssues(parsed.error));
    return outcome(await definition.run(parsed.data, access, caller));
  };
  return {
    name,
    description,
    readOnly,
    // Made when it is first read, since that would slow every start.
    get inputSchema() {
      inputSchema ??= jsonSchemaOf(definition.input);
      return inputSchema;
    },
    call,
    refuse,
  };
}
