import GithubSlugger from "github-slugger";
import type { Element, ElementContent, Properties, Text } from "hast";
import remarkGfm from "remark-gfm";
import remarkParse from "remark-parse";
import remarkRehype, { defaultHandlers } from "remark-rehype";
import { unified } from "unified";
import { withoutFencedCode } from "../../../common/text.ts";
import { findLineMentions, type LineMention, wholeLineMention } from "../../dock/terminal/file-mentions.ts";
import { tokensOf } from "./colours.ts";
import { canHighlight, highlight } from "./highlight.ts";
import { type MarkdownSlice, slicesOf, textOf } from "./markdown-slices.ts";

export interface CodeBlockText {
  language: string;
  text: string;
}

export interface ParsedMarkdown {
  slices: MarkdownSlice[];
  /** A `pre` names its place in this list. It may hold only a part of the text itself. */
  codeBlocks: CodeBlockText[];
}

/** The parser needs about a kilobyte for each character outside code, and a worker out of memory ends the page. */
const MAX_PROSE_CHARS = 500_000;
const MAX_LINES = 100_000;
/** Short rows are filled up, so a few kilobytes can ask for millions. */
const MAX_TABLE_CELLS = 200_000;
const MAX_DEPTH = 100;
/** Quotes and lists nested this deep hold the parser for seconds, and then overflow its stack. */
const TOO_DEEP = /^ *(?:> *|(?:[-+*]|\d{1,9}[.)]) +){100}/m;
/** Some grammars take quadratic time over one line, and the rest of the text would wait for its colours. */
const TOO_LONG_TO_COLOUR = /^.{10000}/m;
/** YAML or TOML. With a blank line after the first dashes, they are a rule. */
const FRONT_MATTER = /^(---|\+\+\+)[ \t]*\n(?![ \t]*\n)((?:[^\n]*\n)*?)(?:\1|\.\.\.)[ \t]*(?:\n|$)/;
const HTML_ANCHOR = /^<a\s+(?:name|id)=["']([^"']+)["']\s*\/?>/i;

const processor = unified()
  .use(remarkParse)
  .use(remarkGfm)
  .use(remarkRehype, {
    // It only keeps HTML in the tree, where `Finisher` makes text of it.
    allowDangerousHtml: true,
    clobberPrefix: "",
    handlers: {
      table(state, table) {
        if (table.children.length * table.align.length > MAX_TABLE_CELLS) throw new RangeError("Too many cells");
        return defaultHandlers.table(state, table);
      },
    },
  });

function element(tagName: string, properties: Properties, children: ElementContent[]): Element {
  return { type: "element", tagName, properties, children };
}

function plain(value: string): Text {
  return { type: "text", value };
}

function fileLink({ path, line, lastLine }: LineMention, content: ElementContent): Element {
  return element("span", { dataPath: path, dataLine: line, dataLastLine: lastLine }, [content]);
}

function withFileLinks(text: string): ElementContent[] {
  const nodes: ElementContent[] = [];
  let done = 0;
  for (const mention of findLineMentions(text)) {
    const end = mention.offset + mention.length;
    nodes.push(plain(text.slice(done, mention.offset)), fileLink(mention, plain(text.slice(mention.offset, end))));
    done = end;
  }
  return [...nodes, plain(text.slice(done))];
}

/** An element for each line, so that a long block is split between lines. */
function colouredLines({ language, text }: CodeBlockText): ElementContent[] {
  if (!canHighlight(language, text.length) || TOO_LONG_TO_COLOUR.test(text)) return [plain(text)];
  const colours = highlight(language, [text]);
  return text.split(/(?<=\n)/).map((line, index) => {
    const tokens = tokensOf(colours, index, line).map(({ text, className }) =>
      className ? element("span", { className: [className] }, [plain(text)]) : plain(text),
    );
    return element("span", {}, tokens);
  });
}

/** Makes one text's tree ready to draw: colours, anchors and links to files, and no HTML or id of the text's own. */
class Finisher {
  readonly codeBlocks: CodeBlockText[] = [];
  private readonly slugger = new GithubSlugger();

  codeBlock(block: CodeBlockText, caption?: string): Element {
    const properties = { dataBlock: this.codeBlocks.push(block) - 1, dataLanguage: block.language, title: caption };
    return element("pre", properties, [element("code", {}, colouredLines(block))]);
  }

  finish(node: ElementContent, depth: number, isInLink: boolean): ElementContent[] {
    if (depth > MAX_DEPTH) throw new RangeError("Nested too deep");
    if (node.type === "text") return isInLink ? [node] : withFileLinks(node.value);
    if (node.type !== "element") {
      const html = plain(textOf(node));
      const dataAnchor = HTML_ANCHOR.exec(html.value)?.[1];
      return [dataAnchor ? element("span", { dataAnchor }, [html]) : html];
    }
    const { tagName, children } = node;
    const [first] = children;
    if (tagName === "pre" && first?.type === "element") {
      const language = String(first.properties.className ?? "").replace("language-", "");
      return [this.codeBlock({ language: language.toLowerCase(), text: textOf(first) })];
    }
    const mention = tagName === "code" && !isInLink && wholeLineMention(textOf(node));
    if (mention) return [fileLink(mention, node)];
    // An id would be the whole page's, where it could take the place of one of Tandem's own.
    const { id, ariaDescribedBy: _, ...properties } = node.properties;
    properties.dataAnchor = id ?? (/^h\d$/.test(tagName) ? this.slugOf(node) : undefined);
    const finished = children.flatMap((child) => this.finish(child, depth + 1, isInLink || tagName === "a"));
    return [element(tagName, properties, finished)];
  }

  private slugOf(heading: Element): string {
    const words = heading.children.filter(({ type }) => type === "text" || type === "element");
    return this.slugger.slug(words.map(textOf).join(""));
  }
}

function isTooMuch(text: string): boolean {
  const prose = withoutFencedCode(text);
  return prose.length > MAX_PROSE_CHARS || text.split("\n", MAX_LINES).length === MAX_LINES || TOO_DEEP.test(prose);
}

/** Null if the text is too long or too deeply nested. Only a file can have front matter. */
export function parseMarkdown(source: string, isFile: boolean): ParsedMarkdown | null {
  const text = source.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  if (isTooMuch(text)) return null;
  const finisher = new Finisher();
  try {
    const [head = "", fence, matter] = (isFile && FRONT_MATTER.exec(text)) || [];
    const language = fence === "+++" ? "toml" : "yaml";
    const front = matter ? [finisher.codeBlock({ language, text: matter }, "Front matter")] : [];
    const blocks = processor.runSync(processor.parse(text.slice(head.length))).children as ElementContent[];
    const finished = blocks.flatMap((block) => finisher.finish(block, 0, false));
    return { slices: slicesOf([...front, ...finished]), codeBlocks: finisher.codeBlocks };
  } catch (error) {
    // The limits above, or the parser's own stack.
    if (error instanceof RangeError) return null;
    throw error;
  }
}
