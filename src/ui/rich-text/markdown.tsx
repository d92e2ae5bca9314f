import {
  Component,
  type ComponentProps,
  createContext,
  type MouseEvent,
  type ReactNode,
  use,
  useDeferredValue,
  useMemo,
  useRef,
} from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import rehypeHighlight from "rehype-highlight";
import remarkGfm from "remark-gfm";
import { openFile } from "../artifacts/open-artifact.ts";
import { isAppWindow } from "../host/connection.ts";
import { CopyButton, copyText } from "../kit/clipboard.tsx";
import { ContextMenu, type MenuEntry, RIGHT_BUTTON } from "../kit/context-menu.tsx";
import { openUrl } from "../links.ts";
import { joinPath } from "../paths.ts";

/** Shows `instead` once its children have failed to draw. React would otherwise empty the whole window. */
class Fallback extends Component<{ instead: ReactNode; children: ReactNode }, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError(): { failed: boolean } {
    return { failed: true };
  }

  override render(): ReactNode {
    return this.state.failed ? this.props.instead : this.props.children;
  }
}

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

/** A path with no scheme or host, and perhaps a line: src/api.ts#L12 or src/api.ts:12. */
const FILE_LINK = /^(?!\/\/)([^:#?]+)(?:(?:#L|:)(\d+)[-:L\d]*|#.*)?$/;

/** Quotes and lists nested this deep hold the parser for seconds, and then overflow its stack. */
const TOO_DEEP = /^ *(?:> *|(?:[-+*]|\d{1,9}[.)]) +){100}/m;

const LinkFolder = createContext("");

function CodeBlock({ children }: ComponentProps<"pre">): ReactNode {
  const code = useRef<HTMLPreElement>(null);
  return (
    <div className="code-block">
      <pre ref={code}>{children}</pre>
      <CopyButton label="Copy code" text={() => code.current?.textContent ?? ""} />
    </div>
  );
}

function decodePath(encoded: string): string {
  try {
    return decodeURIComponent(encoded);
  } catch {
    return encoded;
  }
}

/** The only place where an address from the text is used, so it alone decides which kinds are links. */
function Link({ href = "", children }: ComponentProps<"a">): ReactNode {
  const folder = use(LinkFolder);
  if (/^(https?|mailto):/i.test(href)) return <WebLink href={href}>{children}</WebLink>;
  const [, named, line] = FILE_LINK.exec(href) ?? [];
  if (!named) return children;
  const path = joinPath(folder, decodePath(named));
  return (
    <button type="button" className="file-link" title={path} onClick={() => openFile(path, Number(line) || undefined)}>
      {children}
    </button>
  );
}

const COMPONENTS: Components = {
  pre: CodeBlock,
  a: Link,
  // Loading an image would send its address, and whatever the model put in it, to any server.
  img: ({ src, alt }) => <Link href={src}>{alt || src}</Link>,
};

// One highlighter for all messages: making one registers every language.
const highlight = rehypeHighlight();
const REHYPE = [() => highlight];
const REMARK = [remarkGfm];

/** Text from a model or a file. HTML in it stays text. Links to files start at `folder`. */
export function Markdown({ text, folder }: { text: string; folder: string }): ReactNode {
  // Laying out a long reply as it streams gives way to the person's typing.
  const shown = useDeferredValue(text);
  const content = useMemo(
    () => (
      <ReactMarkdown remarkPlugins={REMARK} rehypePlugins={REHYPE} components={COMPONENTS} urlTransform={String}>
        {shown}
      </ReactMarkdown>
    ),
    [shown],
  );
  const plain = <p className="plain-text">{shown}</p>;
  return (
    <div className="markdown">
      <LinkFolder value={folder}>
        <Fallback instead={plain}>{TOO_DEEP.test(shown) ? plain : content}</Fallback>
      </LinkFolder>
    </div>
  );
}
