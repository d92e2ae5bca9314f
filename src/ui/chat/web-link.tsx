import { type MouseEvent, type ReactNode, useRef } from "react";
import { copyText } from "../kit/clipboard.ts";
import { ContextMenu, type MenuEntry, RIGHT_BUTTON } from "../kit/context-menu.tsx";
import { isAppWindow, openUrl } from "../links.ts";

/** In the app window every way to follow it is Tandem's: a page in that browser would outlive the window and keep it from quitting. */
export function WebLink({ href, children }: { href: string; children: ReactNode }): ReactNode {
  const node = useRef<HTMLAnchorElement>(null);
  const isDiverted = isAppWindow() && /^https?:/i.test(href);
  const follow = (event: MouseEvent): void => {
    if (!isDiverted || event.button >= RIGHT_BUTTON) return;
    event.preventDefault();
    openUrl(href);
  };
  const menu = (): MenuEntry[][] => [
    [
      { label: "Open in browser", run: () => openUrl(href) },
      { label: "Copy link", run: () => copyText(href) },
    ],
  ];
  const link = (
    <a ref={node} href={href} title={href} target="_blank" rel="noreferrer" onClick={follow} onAuxClick={follow}>
      {children}
    </a>
  );
  if (!isDiverted) return link;
  return (
    <ContextMenu groups={menu} onClosed={() => node.current?.focus()}>
      {link}
    </ContextMenu>
  );
}
