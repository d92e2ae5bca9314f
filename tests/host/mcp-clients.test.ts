import { expect, test } from "vitest";
import { makeHome } from "../support/home.ts";
import { clientNamed, connectMcp } from "../support/mcp.ts";

test.each([
  ["claude-code", [], false],
  ["codex-mcp-client", [], false],
  ["another", ["--text-only"], false],
  ["opencode", [], true],
  ["constructor", [], true],
])("%s with %j gets structuredContent: %s", async (name, flags, isStructured) => {
  const home = makeHome({ files: { "api/a.txt": "hello" } });
  const { client } = await connectMcp(home, ["--headless", ...flags], undefined, clientNamed(name));
  const path = `${home.project}/a.txt`;
  const fields = { status: "ok", path, text: "hello\n", first_line: 1, lines: 1, total_lines: 1 };
  const text = `path: ${path}\nstatus: ok\nfirst_line: 1\nlines: 1\ntotal_lines: 1\n<untrusted-file-text>\nhello\n\n</untrusted-file-text>`;
  expect(await client.callTool({ name: "file_read", arguments: { path } })).toEqual({
    content: [{ type: "text", text }],
    structuredContent: isStructured ? fields : undefined,
    isError: false,
  });
});
