import { type ComponentProps, type KeyboardEvent, type MouseEvent, type ReactNode, use, useRef } from "react";
import { openFile } from "../artifacts/open-artifact.ts";
import { isAppWindow } from "../host/connection.ts";
import { copyText } from "../kit/clipboard.tsx";
import { ContextMenu, type MenuEntry, RIGHT_BUTTON } from "../kit/context-menu.tsx";
import { openUrl } from "../links.ts";
import { joinPath } from "../paths.ts";
import { MarkdownContext } from "./markdown-context.ts";
import { useNamedFile } from "./named-files.ts";

/** In the app window every way to follow it is Tandem's: a page in that browser would outlive the window and keep it from quitting. */
function WebLink({ href, children }: { href: string; children: ReactNode }): ReactNode {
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

/** A path with no scheme or host, and perhaps lines or a section: src/api.ts#L12-L20, src/api.ts:12 or guide.md#set-up. */
const FILE_LINK = /^(?!\/\/)([^:#?]+)(?:(?:#L|:)(\d+)(?:[:C]\d+)?(?:-L?(\d+))?[-:LC\d]*|#(.*))?$/;

function decodePath(encoded: string): string {
  try {
    return decodeURIComponent(encoded);
  } catch {
    return encoded;
  }
}

/** A real button is one box, which neither wraps with its sentence nor keeps to the bracket before it. */
function LinkButton(link: ComponentProps<"span">): ReactNode {
  const onKeyDown = (event: KeyboardEvent<HTMLElement>): void => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    event.currentTarget.click();
  };
  // biome-ignore lint/a11y/useSemanticElements: it has to flow as text
  return <span role="button" tabIndex={0} className="file-link" onKeyDown={onKeyDown} {...link} />;
}

interface LinkProps {
  href?: string;
  /** The way back from a footnote leads here. */
  "data-anchor"?: string;
  children?: ReactNode;
}

/** The only place where an address from the text is used, so it alone decides which kinds are links. */
export function Link({ href = "", "data-anchor": anchor, children }: LinkProps): ReactNode {
  const { folder, goTo } = use(MarkdownContext);
  if (/^(https?|mailto):/i.test(href)) return <WebLink href={href}>{children}</WebLink>;
  if (href.startsWith("#")) {
    return (
      <LinkButton data-anchor={anchor} onClick={() => goTo(decodePath(href.slice(1)))}>
        {children}
      </LinkButton>
    );
  }
  const [, named, line, lastLine, section] = FILE_LINK.exec(href) ?? [];
  if (!named) return children;
  const path = joinPath(folder, decodePath(named));
  const part = { lastLine: Number(lastLine) || undefined, section: section && decodePath(section) };
  return (
    <LinkButton title={path} onClick={() => openFile(path, Number(line) || undefined, part)}>
      {children}
    </LinkButton>
  );
}

interface MentionProps {
  name: string;
  line: number;
  lastLine: number | undefined;
  children: ReactNode;
}

/** What reads as `file:line`. It becomes a link once the host has found that file, since `db.internal:5432` reads so too. */
export function FileMention({ name, line, lastLine, children }: MentionProps): ReactNode {
  const path = useNamedFile(use(MarkdownContext).folder, name);
  if (!path) return children;
  return (
    <LinkButton title={`${path}:${line}`} onClick={() => openFile(path, line, { lastLine })}>
      {children}
    </LinkButton>
  );
}
