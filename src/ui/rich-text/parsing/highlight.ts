import type { RootContent } from "hast";
import { common, createLowlight } from "lowlight";
import type { Colours } from "./colours.ts";

/** Colouring more than this takes many seconds and hundreds of megabytes. */
const MAX_HIGHLIGHTED_CHARS = 300_000;

const lowlight = createLowlight(common);
lowlight.registerAlias({
  bash: ["bashrc", "bash_profile", "zshrc", "zprofile", "profile", "envrc", "env"],
  xml: ["vue", "svelte", "htm"],
  ini: ["gitconfig", "editorconfig", "npmrc"],
});

export function canHighlight(language: string, chars: number): boolean {
  return chars <= MAX_HIGHLIGHTED_CHARS && lowlight.registered(language);
}

/** Each text is read by itself, and their lines are counted through. */
export function highlight(language: string, texts: string[]): Colours {
  const classNames = [""];
  const [firstRuns, ends, kinds]: [number[], number[], number[]] = [[], [], []];
  let column = 0;
  const startLine = (): void => {
    firstRuns.push(ends.length);
    column = 0;
  };
  const walk = (nodes: RootContent[], kind: number): void => {
    for (const node of nodes) {
      if (node.type === "element") {
        const className = [node.properties.className].flat().join(" ");
        if (!classNames.includes(className)) classNames.push(className);
        walk(node.children, classNames.indexOf(className));
      }
      if (node.type !== "text") continue;
      for (const [index, piece] of node.value.split("\n").entries()) {
        if (index > 0) startLine();
        if (piece === "") continue;
        column += piece.length;
        ends.push(column);
        kinds.push(kind);
      }
    }
  };
  for (const text of texts) {
    startLine();
    walk(lowlight.highlight(language, text).children, 0);
  }
  startLine();
  return {
    classNames,
    firstRuns: Uint32Array.from(firstRuns),
    ends: Uint32Array.from(ends),
    kinds: Uint16Array.from(kinds),
  };
}
