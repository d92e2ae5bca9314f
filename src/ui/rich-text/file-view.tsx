import { type ReactNode, useEffect, useMemo, useState } from "react";
import type { FileView as View } from "../../protocol/files.ts";
import type { OpenFile } from "../artifacts/open-artifact.ts";
import { useLatestReply, useWatchedPaths } from "../host/queries.ts";
import { lastSegment, parentOf } from "../paths.ts";
import { useHost } from "../store.ts";
import { CodeLines, type LineLook } from "./code-lines.tsx";
import { Markdown } from "./markdown.tsx";
import { useColours } from "./parsing/use-parsed.ts";

function ImageView({ name, image }: { name: string; image: Extract<View, { kind: "image" }> }): ReactNode {
  const [url, setUrl] = useState<string>();
  const [caption, setCaption] = useState("");
  useEffect(() => {
    const bytes = Uint8Array.from(atob(image.base64), (character) => character.charCodeAt(0));
    // An SVG in an img element runs no script and loads nothing.
    const made = URL.createObjectURL(new Blob([bytes], { type: image.mediaType }));
    setUrl(made);
    return () => URL.revokeObjectURL(made);
  }, [image]);
  return (
    <figure className="artifact-image">
      <img
        src={url}
        alt={name}
        onLoad={({ currentTarget }) => setCaption(`${currentTarget.naturalWidth} × ${currentTarget.naturalHeight}`)}
        onError={() => setCaption("This image is damaged, or is not what its name says.")}
      />
      <figcaption>{caption}</figcaption>
    </figure>
  );
}

function Source({ file, text }: { file: OpenFile; text: string }): ReactNode {
  const { path, line, lastLine = line } = file;
  const texts = useMemo((): [string] => [text.replaceAll("\r\n", "\n").replace(/\n$/, "")], [text]);
  const lines = useMemo(() => texts[0].split("\n"), [texts]);
  const colours = useColours(path, texts);
  const lookOf = (index: number): LineLook => {
    const number = index + 1;
    const isTarget = line && lastLine && line <= number && number <= lastLine;
    return { number, colouredAs: index, mark: isTarget ? "target" : undefined };
  };
  const reveal = useMemo(() => (file.line ? { index: file.line - 1 } : undefined), [file]);
  if (text === "") return <p className="artifact-note">This file is empty.</p>;
  return (
    <>
      {line !== undefined && line > lines.length && (
        <p className="artifact-note">
          There is no line {line}: the file ends at line {lines.length}.
        </p>
      )}
      <CodeLines
        label="Code"
        lines={lines}
        lookOf={lookOf}
        lastNumber={lines.length}
        colours={colours}
        reveal={reveal}
      />
    </>
  );
}

/** A file as it is on the disk now. */
export function FileView({ file, rendered }: { file: OpenFile; rendered: boolean }): ReactNode {
  const { path } = file;
  useWatchedPaths("files", [path]);
  const revision = useHost((host) => host.pathRevisions[path] ?? 0);
  const reply = useLatestReply("viewFile", { path }, revision + file.openedAt)?.reply;
  if (!reply) return null;
  const view: View = reply.ok ? reply.value : { kind: "unshown", reason: reply.message };
  if (view.kind === "unshown") return <p className="artifact-note">{view.reason}</p>;
  if (view.kind === "image") return <ImageView name={lastSegment(path)} image={view} />;
  return (
    <>
      {view.note && <p className="artifact-note">{view.note}</p>}
      {!rendered ? (
        <Source file={file} text={view.text} />
      ) : (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
        <article className="artifact-prose" tabIndex={0}>
          <Markdown text={view.text} folder={parentOf(path)} file={file} />
        </article>
      )}
    </>
  );
}
