import fc from "fast-check";
import type { Element, Nodes } from "hast";
import { expect, test } from "vitest";
import { code, fenced, json, line, list, manual, nested, table } from "../../../bench/heavy-texts.ts";
import { findLineMentions, wholeLineMention } from "../../../src/ui/dock/terminal/file-mentions.ts";
import { tokensOf } from "../../../src/ui/rich-text/parsing/colours.ts";
import { highlight } from "../../../src/ui/rich-text/parsing/highlight.ts";
import { parseMarkdown } from "../../../src/ui/rich-text/parsing/markdown-tree.ts";
import { commandIn } from "../../../src/ui/rich-text/shell-command.ts";
import { SLICE_WEIGHT } from "../../../src/ui/rich-text/slices/pacing.ts";
import { piecesOf } from "../../../src/ui/rich-text/slices/text-pieces.ts";

function descendants(node: Nodes): Nodes[] {
  return [node, ...("children" in node ? node.children.flatMap(descendants) : [])];
}

function parse(text: string, isFile = true) {
  const { slices = [], codeBlocks } = parseMarkdown(text, isFile) ?? {};
  const nodes = slices.flatMap(({ tree }) => descendants(JSON.parse(tree)));
  const elements = nodes.filter((node): node is Element => node.type === "element");
  return {
    slices,
    codeBlocks,
    elements,
    tags: elements.map(({ tagName }) => tagName).filter((tag) => !["span", "code"].includes(tag)),
    text: nodes.map((node) => (node.type === "text" ? node.value : "")).join(""),
    anchors: slices.flatMap(({ anchors }) => anchors),
  };
}

test.each([
  ["---\ntitle: A\n---\n# B", "yaml"],
  ["\uFEFF---\r\ntitle: A\r\n---\r\n# B", "yaml"],
  ["--- \rtitle: A\r...\r# B", "yaml"],
  ["+++\ntitle: A\n+++\n\n# B", "toml"],
])("%j has front matter", (text, language) => {
  expect(parse(text)).toMatchObject({ tags: ["pre", "h1"], codeBlocks: [{ language, text: "title: A\n" }] });
});

test("dashes that are no front matter stay a rule", () => {
  expect(parse("---\n\nWords\n\n---\n").tags).toEqual(["hr", "p", "hr"]);
  expect(parse("---\n- never closed").tags).toEqual(["hr", "ul", "li"]);
  expect(parse("---\nA reply\n---", false).tags).toEqual(["hr", "h2"]);
});

test("headings get GitHub's names, and nothing gets an id", () => {
  const headings = ["What's `new` in 2.0?", "A & B", "Été 日本", "Same", "Same", "<b>Bold</b> [link](x)", "root"];
  const { anchors, elements } = parse(`# ${headings.join("\n# ")}\n\n<a name="old"></a>x[^n]\n\n[^n]: y`);
  const slugs = ["whats-new-in-20", "a--b", "été-日本", "same", "same-1", "bold-link", "root"];
  expect(anchors).toEqual([...slugs, "old", "fnref-n", "footnote-label", "fn-n"]);
  expect(elements.filter(({ properties }) => "id" in properties || "name" in properties)).toEqual([]);
});

test.each([
  ["table", table(50_000), /pkg-\d+/g],
  ["list", list(50_000), /Item \d+/g],
  ["manual", manual(50_000), /Step \d+|add\(\d+/g],
  ["quoted list", list(50_000).replace(/^/gm, "> "), /Item \d+/g],
  ["paragraph", line(100_000), /.+/g],
  ["code block", fenced("ts", code(50_000)), /const.*/g],
  ["line of code", fenced("json", json(100_000)), /\[.*/g],
])("a heavy %s comes in light slices that lose nothing", (_kind, source, content) => {
  const { slices, text } = parse(source);
  expect(slices.length).toBeGreaterThan(5);
  expect(Math.max(...slices.map(({ weight }) => weight))).toBeLessThan(4 * SLICE_WEIGHT);
  expect(text.match(content)).toEqual(source.match(content));
});

test("a growing table changes only its last slices", () => {
  const [earlier, later] = [30_000, 40_000].map((chars) => parse(table(chars)).slices.slice(0, -2));
  expect(earlier.length).toBeGreaterThan(10);
  expect(later.slice(0, earlier.length)).toEqual(earlier);
});

test("what is too much to parse is left plain", () => {
  const wide = `${"|a".repeat(3000)}\n${"|-".repeat(3000)}\n${"a\n".repeat(3000)}`;
  for (const text of [nested(1000), `${">".repeat(200)} a`, line(600_000), "\n".repeat(200_000), wide])
    expect(parseMarkdown(text, false)).toBeNull();
});

test("backticks that open no code block do not hide the prose after them from that limit", () => {
  for (const start of ["```ls``` lists.\n\n", "````md\n```\n````\n", "```\n```sh\n```\n"])
    expect(parseMarkdown(start + line(600_000), false) === null, start).toBe(true);
});

test("the pieces of a text join to it, and split no character", () => {
  const run = fc.tuple(fc.constantFrom("a", "😀", " ", "\n", "word "), fc.nat(9000));
  fc.assert(
    fc.property(fc.array(run, { maxLength: 6 }), (runs) => {
      const text = runs.map(([piece, count]) => piece.repeat(count)).join("");
      const pieces = piecesOf(text);
      return pieces.join("") === text && pieces.every((piece) => piece.length <= SLICE_WEIGHT && piece.isWellFormed());
    }),
    { seed: 1 },
  );
});

test("colours are counted through several texts, and fit any part of a line", () => {
  const colours = highlight("js", ["/* open\n\nstill", 'let a = "xyz";']);
  expect(tokensOf(colours, 2, "still")).toEqual([{ text: "still", className: "hljs-comment" }]);
  expect(tokensOf(colours, 3, 't a = "x', 2)).toEqual([
    { text: "t", className: "hljs-keyword" },
    { text: " a = " },
    { text: '"x', className: "hljs-string" },
  ]);
});

test.each([
  ["see src/a.ts:12.", "src/a.ts:12", "src/a.ts", 12],
  ["(a.ts:12:5)", "a.ts:12:5", "a.ts", 12],
  ["a.ts:12:5-9", "a.ts:12:5-9", "a.ts", 12],
  ["../é.py:3–9,", "../é.py:3–9", "../é.py", 3, 9],
  ["a.ts:3:1-9:2", "a.ts:3:1-9:2", "a.ts", 3, 9],
  ["a.ts#L3-L9", "a.ts#L3-L9", "a.ts", 3, 9],
  ["Makefile:4", "Makefile:4", "Makefile", 4],
  ["C:\\api\\a.cs(3,7)", "C:\\api\\a.cs(3,7)", "C:\\api\\a.cs", 3],
])("%j names a line", (text, shown, path, line, lastLine = undefined) => {
  const [mention, ...more] = findLineMentions(text);
  expect([text.substr(mention.offset, mention.length), more]).toEqual([shown, []]);
  for (const found of [mention, wholeLineMention(shown)]) expect(found).toMatchObject({ path, line, lastLine });
});

test("times, ratios, ports and addresses name no line", () => {
  const texts = ["12:30", "2024/01/02:10", "2024-01-02T10:30:00.5Z", "1.5:1", "localhost:3000", "127.0.0.1:80", "a.ts"];
  for (const text of [...texts, "[::1]:80", "https://x.test/a.ts:12", "postgres://db.test:5432", "a.ts:0"])
    expect([findLineMentions(text), wholeLineMention(text)], text).toEqual([[], undefined]);
});

test.each([
  ["sh", "\nnpm test\n\n", "npm test"],
  ["bash", "$ npm test\n", "npm test"],
  ["sh", "$HOME/bin/x\n", "$HOME/bin/x"],
  ["sh", "# as root\napt update\n", "# as root\napt update"],
  ["sh", "cat <<E\n$ 5\nE\n", "cat <<E\n$ 5\nE"],
  ["console", "$ npm test\n\n> api@1 test\nok\n$\n", "npm test"],
  ["console", "(venv) me@box:~/api$ ls\na.ts\n", "ls"],
  ["console", "$ cd a\n$ make \\\n  all\ndone\n", "cd a\nmake \\\n  all"],
  ["console", "$ for a in b; do\n> echo $a; done\nb\n", "for a in b; do\necho $a; done"],
  ["console", "$ cat <<'E'\none\nE\none\n", "cat <<'E'\none\nE"],
  ["console", "ls -l\n", "ls -l"],
  ["powershell", "PS C:\\api> dir\n", "dir"],
  ["sh", "ls\u200b\n", "ls\u200b"],
])("of the %s block %j one types %j", (language, block, command) => {
  expect(commandIn(language, block)).toBe(command);
});
