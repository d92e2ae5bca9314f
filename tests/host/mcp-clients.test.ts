import { expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { type Home, makeHome } from "../support/home.ts";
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
  const text = `path: ${path}\nstatus: ok\nfirst_line: 1\nlines: 1\ntotal_lines: 1\n<untrusted-file-text>\n1\thello\n\n</untrusted-file-text>`;
  expect(await client.callTool({ name: "file_read", arguments: { path } })).toEqual({
    content: [{ type: "text", text }],
    structuredContent: isStructured ? fields : undefined,
    isError: false,
  });
});

const NUMBERED = Array.from({ length: 9000 }, (_, index) => `é${index}\n`).join("");

/** Each result's text, with no structuredContent needed. */
async function callsAs(name: string, home: Home, flags: string[]) {
  const { client } = await connectMcp(home, flags, undefined, clientNamed(name));
  return async (tool: string, input: object) => {
    const { content } = await client.callTool({ name: tool, arguments: { ...input } });
    return (content as { text: string }[])[0].text;
  };
}

test.each([
  ["codex-mcp-client", ["--headless"], 12_000, Number.POSITIVE_INFINITY],
  ["opencode", [], 51_200, 2000],
])("what %s %j cannot keep comes in pages that it can", async (name, flags, bytes, lines) => {
  const home = makeHome({ files: { "api/long.txt": NUMBERED.trimEnd() } });
  if (flags.length === 0) await startApp(home);
  const call = await callsAs(name, home, flags);
  const bodyOf = (text: string) => {
    expect(Buffer.byteLength(text)).toBeLessThan(bytes);
    expect(text.split("\n").length).toBeLessThan(lines);
    return /<untrusted-\w+-text>\n(.*)\n<\/untrusted/s.exec(text)?.[1] ?? "";
  };
  const readOn = async (tool: string, input: object, key: string, first: number, next: RegExp) => {
    let whole = "";
    for (let at = first; !Number.isNaN(at); ) {
      const text = await call(tool, { ...input, [key]: at });
      whole += bodyOf(text);
      at = Number(next.exec(text)?.[1]);
    }
    return whole;
  };

  const ran = await call("shell_execute", { command: "cat long.txt" });
  const [head, note, tail] = bodyOf(ran).split(/\n\[… (.*) …\]\n/);
  expect(NUMBERED.endsWith(`${tail}\n`)).toBe(true);
  expect(tail.length).toBeGreaterThan(4000);
  const [, command_id, offset] = /command_id "(\w+)" and offset (\d+)/.exec(note) ?? [];
  const rest = await readOn("terminal_read", { command_id }, "offset", Number(offset), /next_offset: (\d+)/);
  expect(head + rest).toBe(NUMBERED);
  expect(await readOn("file_read", { path: "long.txt" }, "first_line", 1, /go on with first_line (\d+)/)).toBe(
    NUMBERED.replace(/^é(\d+)/gm, (line, index) => `${Number(index) + 1}\t${line}`),
  );
  expect(bodyOf(await call("terminal_read", { lines: 9000 }))).toContain("é8999");
});

test("a client with no known limit gets 30,000 characters, in however many lines", async () => {
  const { call } = await connectMcp(makeHome());
  expect(await call("shell_execute", { command: "yes é | head -n 15000" })).toMatchObject({
    output: "é\n".repeat(15_000).trimEnd(),
    truncated: false,
  });
});
