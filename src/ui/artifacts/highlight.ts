import { common, createLowlight } from "lowlight";
import { lastSegment } from "../paths.ts";

export interface Token {
  text: string;
  className?: string;
}

type Tree = ReturnType<typeof lowlight.highlight>;

/** Highlighting blocks the window, so a longer text is shown plain. */
const MAX_HIGHLIGHTED_CHARS = 300_000;
const lowlight = createLowlight(common);
lowlight.registerAlias({
  bash: ["bashrc", "bash_profile", "zshrc", "zprofile", "profile", "envrc", "env"],
  xml: ["vue", "svelte", "htm"],
  ini: ["gitconfig", "editorconfig", "npmrc"],
});

/** Each line of a file's text as coloured pieces. The language comes from the file's name. */
export function highlightLines(path: string, text: string): Token[][] {
  const language = lastSegment(path).split(".").at(-1)?.toLowerCase() ?? "";
  if (text.length > MAX_HIGHLIGHTED_CHARS || !lowlight.registered(language))
    return text.split("\n").map((line) => [{ text: line }]);
  const lines: Token[][] = [[]];
  const walk = (nodes: Tree["children"], className: string | undefined): void => {
    for (const node of nodes) {
      if (node.type === "element") walk(node.children, [node.properties.className].flat().join(" "));
      if (node.type !== "text") continue;
      for (const [index, piece] of node.value.split("\n").entries()) {
        if (index > 0) lines.push([]);
        lines.at(-1)?.push({ text: piece, className });
      }
    }
  };
  walk(lowlight.highlight(language, text).children, undefined);
  return lines;
}
