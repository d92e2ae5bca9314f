import { WebLinksAddon } from "@xterm/addon-web-links";
import type { ILink, Terminal } from "@xterm/xterm";
import type { ReactNode } from "react";
import { create } from "zustand";
import { MAX_LINKS_PER_LINE } from "../../../protocol/limits.ts";
import { openFile } from "../../artifacts/open-artifact.ts";
import { call } from "../../host/connection.ts";
import { requestFocus } from "../../keyboard.ts";
import { type MenuEntry, PointMenu } from "../../kit/context-menu.tsx";
import { openUrl } from "../../links.ts";
import { pathWithin, tildePath } from "../../paths.ts";
import { useApp, useFolderInView } from "../../store.ts";
import { IS_MAC } from "../shortcuts/chords.ts";
import { lineAt, rangeOf } from "./buffer-lines.ts";
import { findFileMentions, pathOfFileUrl } from "./file-mentions.ts";
import type { CommandLines } from "./gutter.ts";

interface Choice {
  paths: string[];
  line: number | undefined;
  point: { left: number; top: number };
}

/** The rest of the link's line may tell which file is meant, so the menu starts below it. */
const DROP_PX = 16;

const useChoice = create<{ choice?: Choice }>(() => ({}));

function offerFiles(paths: string[], line: number | undefined, { clientX, clientY }: MouseEvent): void {
  const point = { left: clientX, top: clientY + DROP_PX };
  // After the click, which ends by giving the terminal the keyboard and would so close the menu.
  setTimeout(() => useChoice.setState({ choice: { paths, line, point } }));
}

/** The menu for a link that may mean several files. */
export function FileChoice(): ReactNode {
  const choice = useChoice((state) => state.choice);
  const folder = useFolderInView();
  const home = useApp((app) => app.home);
  if (!choice) return null;
  const { paths, line, point } = choice;
  const entryFor = (path: string): MenuEntry => ({
    label: `${tildePath(pathWithin(path, folder), home)}${line ? `:${line}` : ""}`,
    run: () => openFile(path, line),
  });
  return (
    <PointMenu
      title="Which file?"
      point={point}
      groups={() => [paths.map(entryFor)]}
      startsAtEntry
      onClose={() => useChoice.setState({ choice: undefined })}
      onClosed={() => requestFocus("terminal")}
    />
  );
}

/** A plain click only focuses the terminal. */
function onModClick(event: MouseEvent, open: () => void): void {
  if (event.button === 0 && (IS_MAC ? event.metaKey : event.ctrlKey)) open();
}

function openAddress(event: MouseEvent, address: string): void {
  if (/^https?:\/\//i.test(address)) onModClick(event, () => openUrl(address));
  else if (address.startsWith("file://")) onModClick(event, () => openFile(pathOfFileUrl(address)));
}

/** Makes addresses, a program's own hyperlinks and the names of files open on a click. */
export function addLinks(terminal: Terminal, terminalId: string, commands: CommandLines): void {
  const hint = (what: string): void =>
    terminal.element?.setAttribute("title", `${IS_MAC ? "Cmd" : "Ctrl"}+click to ${what}`);
  // The hover names the real target, since a program chooses the text of its hyperlinks.
  const hover = (_event: MouseEvent, target: string): void => hint(`open ${target}`);
  const leave = (): void => terminal.element?.removeAttribute("title");
  terminal.options.linkHandler = { activate: openAddress, hover, leave, allowNonHttpProtocols: true };
  terminal.loadAddon(new WebLinksAddon(openAddress, { hover, leave }));

  const fileLinks = async (row: number): Promise<ILink[]> => {
    const buffer = terminal.buffer.active;
    const line = lineAt(buffer, row);
    const mentions = findFileMentions(line.text)
      .map((mention) => ({ ...mention, range: rangeOf(buffer, line, mention.offset, mention.length) }))
      .filter(({ range }) => range.start.y <= row && row <= range.end.y)
      .slice(0, MAX_LINKS_PER_LINE);
    if (mentions.length === 0) return [];
    const commandId = commands.at(row)?.commandId ?? null;
    const reply = await call("findFiles", { terminalId, commandId, texts: mentions.map(({ path }) => path) });
    return mentions.flatMap(({ range: { start, end }, line: number }, index): ILink[] => {
      const path = reply.ok && reply.value[index];
      if (!path) return [];
      const range = { start: { x: start.x + 1, y: start.y + 1 }, end: { x: end.x, y: end.y + 1 } };
      if (Array.isArray(path)) {
        const text = `choose among ${path.length} files`;
        const activate = (event: MouseEvent): void => onModClick(event, () => offerFiles(path, number, event));
        return [{ range, text, hover: () => hint(text), leave, activate }];
      }
      const text = number ? `${path}:${number}` : path;
      return [{ range, text, hover, leave, activate: (event) => onModClick(event, () => openFile(path, number)) }];
    });
  };
  let latestRequest = 0;
  terminal.registerLinkProvider({
    provideLinks: async (y, answer) => {
      const request = ++latestRequest;
      const links = await fileLinks(y - 1);
      // xterm would file a late answer under the row that the pointer is on now.
      if (request === latestRequest) answer(links);
    },
  });
}
