import type { Element, ElementContent, Root } from "hast";
import { ELEMENT_WEIGHT, SLICE_WEIGHT } from "../slices/pacing.ts";
import { piecesOf } from "../slices/text-pieces.ts";

export interface MarkdownSlice {
  /** A `Root`, as JSON. So it crosses from a worker at once, and one that has not changed is not drawn again. */
  tree: string;
  text: string;
  weight: number;
  /** The names by which a `#link` leads into it. */
  anchors: string[];
}

/** A block of up to this weight is not split, since the seams in a table or a paragraph can be seen. */
const WHOLE_BLOCK_WEIGHT = 3 * SLICE_WEIGHT;
const COLUMN_CHARS = { least: 4, most: 40 };
/** The first rows decide the widths, so that they hold still while the table grows. */
const MEASURED_ROWS = 50;

const weights = new WeakMap<Element, number>();

function weightOf(node: ElementContent): number {
  if (node.type !== "element") return textOf(node).length;
  const weight = weights.get(node) ?? node.children.reduce((sum, child) => sum + weightOf(child), ELEMENT_WEIGHT);
  weights.set(node, weight);
  return weight;
}

function elementsIn({ children }: Element): Element[] {
  return children.filter((child) => child.type === "element");
}

export function textOf(node: ElementContent): string {
  if (node.type !== "element") return "value" in node ? node.value : "";
  if (node.tagName === "tr") return elementsIn(node).map(textOf).join("\t");
  return node.children.map(textOf).join("");
}

function anchorsIn(node: ElementContent): string[] {
  if (node.type !== "element") return [];
  const { dataAnchor } = node.properties;
  return [...(dataAnchor ? [String(dataAnchor)] : []), ...node.children.flatMap(anchorsIn)];
}

/** Gives each part of a table the same columns. */
function columnsOf(table: Element): Element {
  const rows = elementsIn(table).flatMap(elementsIn).slice(0, MEASURED_ROWS).map(elementsIn);
  const children = (rows[0] ?? []).map((_, column): Element => {
    const longest = Math.max(...rows.map(({ [column]: cell }) => (cell ? textOf(cell).length : 0)));
    const chars = Math.min(Math.max(longest, COLUMN_CHARS.least), COLUMN_CHARS.most);
    return { type: "element", tagName: "col", properties: { style: `width:${chars + 4}ch` }, children: [] };
  });
  return { type: "element", tagName: "colgroup", properties: {}, children };
}

/** The nodes in runs of about a slice's weight. A light one, such as a heading, stays with what follows it. */
function runsOf(nodes: ElementContent[]): ElementContent[][] {
  const runs: ElementContent[][] = [[]];
  let weight = 0;
  for (const node of nodes.flatMap(split)) {
    const isBlank = node.type === "text" && node.value === "\n";
    if (!isBlank && weight > SLICE_WEIGHT / 4 && weight + weightOf(node) > SLICE_WEIGHT) {
      runs.push([]);
      weight = 0;
    }
    runs.at(-1)?.push(node);
    weight += weightOf(node);
  }
  return runs;
}

/** A heavy element becomes several of its kind, which the style sheet joins again. */
function split(node: ElementContent): ElementContent[] {
  if (weightOf(node) <= WHOLE_BLOCK_WEIGHT) return [node];
  if (node.type !== "element") return piecesOf(textOf(node)).map((value) => ({ type: "text", value }));
  if (node.tagName === "ol") {
    const start = Number(node.properties.start ?? 1);
    for (const [index, item] of elementsIn(node).entries()) item.properties.value = String(start + index);
  }
  const columns = node.tagName === "table" ? [columnsOf(node)] : [];
  const shared = columns.filter((group) => weightOf(group) < SLICE_WEIGHT);
  return runsOf(node.children).map((children, index, { length }) => ({
    ...node,
    properties: {
      ...node.properties,
      dataContinued: index > 0 || undefined,
      dataContinues: index < length - 1 || undefined,
    },
    children: [...shared, ...children],
  }));
}

export function slicesOf(blocks: ElementContent[]): MarkdownSlice[] {
  return runsOf(blocks).map((children) => ({
    tree: JSON.stringify({ type: "root", children } satisfies Root, (key, value) =>
      key === "position" ? undefined : value,
    ),
    text: children.map(textOf).join("").replace(/\n\n+/g, "\n"),
    weight: children.reduce((sum, node) => sum + weightOf(node), 0),
    anchors: children.flatMap(anchorsIn),
  }));
}
