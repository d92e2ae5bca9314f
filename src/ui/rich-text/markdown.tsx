import type { Root } from "hast";
import { type Components, toJsxRuntime } from "hast-util-to-jsx-runtime";
import {
  type ComponentProps,
  memo,
  type ReactNode,
  useDeferredValue,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from "react";
import { Fragment, jsx, jsxs } from "react/jsx-runtime";
import type { OpenFile } from "../artifacts/open-artifact.ts";
import { tell } from "../store.ts";
import { CodeBlock } from "./code-block.tsx";
import { MarkdownContext, type MarkdownSurroundings } from "./markdown-context.ts";
import { FileMention, Link } from "./markdown-links.tsx";
import type { MarkdownJob } from "./parsing/jobs.ts";
import type { MarkdownSlice } from "./parsing/markdown-slices.ts";
import { useParsed } from "./parsing/use-parsed.ts";
import { PlainText } from "./slices/plain-text.tsx";
import { Slice, type SlicePlace } from "./slices/slice.tsx";

/** When the parser is this far behind a stream, the rest is shown plain meanwhile. Less would only flicker. */
const MAX_UNSHOWN_CHARS = 4000;

type SpanProps = ComponentProps<"span"> & Partial<Record<"data-path" | "data-line" | "data-last-line", string>>;

function Span({ "data-path": name, "data-line": line, "data-last-line": last, ...span }: SpanProps): ReactNode {
  if (!name) return <span {...span} />;
  return (
    <FileMention name={name} line={Number(line)} lastLine={Number(last) || undefined}>
      {span.children}
    </FileMention>
  );
}

const COMPONENTS: Partial<Components> = {
  pre: CodeBlock,
  a: Link,
  span: Span,
  // Loading an image would send its address, and whatever the model put in it, to any server.
  img: ({ src, alt }) => <Link href={src}>{alt || src}</Link>,
};

const Tree = memo(function Tree({ json }: { json: string }): ReactNode {
  return toJsxRuntime(JSON.parse(json) as Root, { Fragment, jsx, jsxs, components: COMPONENTS });
});

const Part = memo(function Part({ tree, ...slice }: Omit<MarkdownSlice, "anchors"> & SlicePlace): ReactNode {
  return <Slice {...slice} draw={() => <Tree json={tree} />} />;
});

/** As on GitHub, a name's case does not count, and both no name and "top" mean the start. */
function locate(slices: MarkdownSlice[], name: string): { index: number; anchor?: string } | undefined {
  const wanted = name.toLowerCase().replace(/^user-content-/, "");
  for (const [index, { anchors }] of slices.entries()) {
    const anchor = anchors.find((one) => one.toLowerCase() === wanted);
    if (anchor) return { index, anchor };
  }
  return wanted === "" || wanted === "top" ? { index: 0 } : undefined;
}

interface MarkdownProps {
  text: string;
  /** Where links to files start. */
  folder: string;
  /** Given if the text is a file's. */
  file?: OpenFile;
}

/** Text from a model or a file. HTML in it stays text. */
export function Markdown({ text, folder, file }: MarkdownProps): ReactNode {
  const node = useRef<HTMLDivElement>(null);
  // Laying out a long reply as it streams gives way to the person's typing.
  const shown = useDeferredValue(text);
  const isFile = file !== undefined;
  const parsed = useParsed(useMemo((): MarkdownJob => ({ kind: "markdown", text: shown, isFile }), [shown, isFile]));
  const { slices, codeBlocks } = parsed?.outcome ?? {};

  const [wanted, setWanted] = useState<{ name: string; takesFocus: boolean }>();
  useLayoutEffect(() => {
    if (file?.section) setWanted({ name: file.section, takesFocus: false });
  }, [file]);
  const target = wanted && slices && locate(slices, wanted.name);
  useLayoutEffect(() => {
    if (!wanted || !slices) return;
    setWanted(undefined);
    if (!target) return tell(`There is no section “${wanted.name}” in this ${isFile ? "file" : "reply"}.`);
    const selector = target.anchor ? `[data-anchor="${CSS.escape(target.anchor)}"]` : ".slice";
    const element = node.current?.querySelector<HTMLElement>(selector);
    element?.scrollIntoView({ block: "start" });
    if (!element || !wanted.takesFocus) return;
    // Tab goes on from there, as after a link within any page.
    if (element.tabIndex < 0) element.tabIndex = -1;
    element.focus({ preventScroll: true });
  });

  // The context stays the same while a reply streams, so that its finished slices are left alone.
  const latestBlocks = useRef(codeBlocks);
  useLayoutEffect(() => {
    latestBlocks.current = codeBlocks;
  });
  const surroundings = useMemo(
    (): MarkdownSurroundings => ({
      folder,
      goTo: (name) => setWanted({ name, takesFocus: true }),
      codeOf: (block) => latestBlocks.current?.[block]?.text ?? "",
    }),
    [folder],
  );

  const parsedText = parsed?.outcome ? parsed.job.text : "";
  const isBehind = shown.length - parsedText.length > MAX_UNSHOWN_CHARS && shown.startsWith(parsedText);
  return (
    <div className="markdown" ref={node}>
      <MarkdownContext value={surroundings}>
        {slices?.map(({ anchors: _, ...slice }, index) => (
          <Part key={index} {...slice} index={index} count={slices.length} isWanted={index === target?.index} />
        ))}
      </MarkdownContext>
      {(!slices || isBehind) && (
        <div className="plain-text" data-awaits-parser={parsed ? undefined : ""}>
          <PlainText text={shown.slice(parsedText.length)} />
        </div>
      )}
    </div>
  );
}
