import { expect, test } from "vitest";
import { compile, type FindOptions, matchesIn, type Pattern } from "../../../src/ui/dock/find/pattern.ts";

function marked(text: string, query: string, options: FindOptions) {
  return [...matchesIn(text, compile(query, options) as Pattern)].reduceRight(
    (all, { offset, length }) =>
      `${all.slice(0, offset)}[${all.slice(offset, offset + length)}]${all.slice(offset + length)}`,
    text,
  );
}

test.each([
  ["caf", "café [caf] écaf [CAF]. caf_ caf2"],
  ["cafe", "cafe\u0301 [cafe]"],
  ["s", "cafe\u0301s [s]"],
  ["кот", "котёнок [Кот], скот"],
  ["कम", "कमी [कम]"],
  ["שלום", "השלום [שלום]"],
  ["日本", "日本語 [日本]。"],
  ["می", "می\u200cروم [می]"],
  ["a", "𝐱a a𝐱 a٣ 😀[a]😀"],
  ["warning", "⚠\ufe0f[warning]"],
  ["a a", "éa [a a]"],
  ["--force", "git push [--force] --forced"],
])("the whole word %s", (query, expected) => {
  expect(marked(expected.replace(/[[\]]/g, ""), query, { wholeWord: true })).toBe(expected);
});

test("an expression finds whole words by its longer alternative, and with needless escapes", () => {
  const options = { wholeWord: true, regex: true };
  expect(marked("café caf", "caf|café", options)).toBe("[café] [caf]");
  expect(marked("a:caf éa:caf a:café", "a\\:caf", options)).toBe("[a:caf] éa:caf a:café");
  expect(marked("😀 12😀", "\\d*", options)).toBe("😀 [12]😀");
  expect(compile("a)(b", options)).toBeNull();
});
