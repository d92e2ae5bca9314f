import { createContext } from "react";

/** What a link or a code block needs of the text that it is in. */
export interface MarkdownSurroundings {
  /** Where links to files start. */
  folder: string;
  /** Scrolls to a heading or a footnote. */
  goTo(name: string): void;
  /** A code block's whole text. */
  codeOf(block: number): string;
}

export const MarkdownContext = createContext<MarkdownSurroundings>({ folder: "", goTo: () => {}, codeOf: () => "" });
