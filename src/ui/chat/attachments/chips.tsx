import { ChevronRight, CircleAlert, FileText, Folder, ImageIcon, SquareTerminal, X } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { spellOut } from "../../../common/text.ts";
import type { Attachment, CommandAttachment, ImageAttachment, TextAttachment } from "../../../protocol/attachments.ts";
import { useLatestReply } from "../../host/queries.ts";
import { IconButton } from "../../kit/buttons.tsx";
import { ChipFrame, type ChipFrameProps, type Controls } from "../chip-frame.tsx";
import { countOf, maskNote } from "../tool-rows/tool-summary.ts";

const ICONS = { file: FileText, folder: Folder, terminal: SquareTerminal };

interface ChipProps extends Omit<ChipFrameProps, "text" | "removeLabel"> {
  name: string;
  detail?: string;
}

function Chip({ name, detail, ...frame }: ChipProps): ReactNode {
  const text = [spellOut(name), detail].filter(Boolean).join(" · ");
  return <ChipFrame {...frame} text={text} removeLabel={`Remove ${name}`} />;
}

/** An address for the image. Without `given` bytes, it is fetched from the store. */
function useImageUrl({ image }: ImageAttachment, given: string | undefined): string | undefined {
  const reply = useLatestReply("readImage", given ? undefined : { digest: image.digest })?.reply;
  const base64 = given ?? (reply?.ok ? reply.value : undefined);
  const [url, setUrl] = useState<string>();
  useEffect(() => {
    if (!base64) return;
    const text = atob(base64);
    const bytes = new Uint8Array(text.length).map((_zero, index) => text.charCodeAt(index));
    const made = URL.createObjectURL(new Blob([bytes], { type: image.mediaType }));
    setUrl(made);
    return () => URL.revokeObjectURL(made);
  }, [base64, image.mediaType]);
  return url;
}

function ImageChip({
  attachment,
  base64,
  ...controls
}: { attachment: ImageAttachment; base64?: string } & Controls): ReactNode {
  const { name, image } = attachment;
  const url = useImageUrl(attachment, base64);
  return (
    <Chip
      {...controls}
      name={name}
      icon={url ? <img className="thumbnail" src={url} alt="" /> : <ImageIcon className="thumbnail" />}
      detail={`${image.width} × ${image.height}`}
      remark="secrets in an image are not masked"
    >
      {url && <img className="attached-image" src={url} alt={name} />}
    </Chip>
  );
}

function TextChip({ attachment, ...controls }: { attachment: TextAttachment } & Controls): ReactNode {
  const { type, name, text, lines, isPart, masked } = attachment;
  const Icon = ICONS[type];
  const detail = `${isPart ? "first " : ""}${countOf(lines, type === "folder" ? "file name" : "line")}`;
  return (
    <Chip {...controls} name={name} icon={<Icon />} detail={detail} remark={masked ? maskNote(masked) : undefined}>
      <pre>{text}</pre>
    </Chip>
  );
}

function CommandChip({ attachment, ...controls }: { attachment: CommandAttachment } & Controls): ReactNode {
  const { name, exitCode, text, lines, isPart, masked } = attachment;
  const output = lines === 0 ? "no output" : `${isPart ? "cut to " : ""}${countOf(lines, "line")}`;
  return (
    <Chip
      {...controls}
      name={name}
      icon={exitCode ? <CircleAlert className="failed-command" /> : <ChevronRight />}
      detail={exitCode === null ? output : `exit ${exitCode} · ${output}`}
      remark={masked ? maskNote(masked) : undefined}
    >
      <pre>{text}</pre>
    </Chip>
  );
}

export function AttachmentChip({
  attachment,
  base64,
  ...controls
}: { attachment: Attachment; base64?: string } & Controls): ReactNode {
  if (attachment.type === "command") return <CommandChip {...controls} attachment={attachment} />;
  return attachment.type === "image" ? (
    <ImageChip {...controls} attachment={attachment} base64={base64} />
  ) : (
    <TextChip {...controls} attachment={attachment} />
  );
}

/** For an `@` that holds the message back. Without the chip it goes as plain text. */
export function FaultChip({ name, problem, onRemove }: { name: string; problem: string; onRemove(): void }): ReactNode {
  return (
    <div className="chip fault-chip">
      <CircleAlert />
      <span role="status">{problem}</span>
      <IconButton icon={X} label={`Remove ${name}`} onClick={onRemove} />
    </div>
  );
}

function keyOf(one: Attachment): string {
  return one.type === "image" ? one.name + one.image.digest : one.type === "command" ? one.commandId : one.text;
}

export function SentAttachments({ attachments }: { attachments: Attachment[] | undefined }): ReactNode {
  if (!attachments) return null;
  return (
    <div className="chips">
      {attachments.map((one) => (
        <AttachmentChip key={keyOf(one)} attachment={one} />
      ))}
    </div>
  );
}

/** The image that a tool call has read, as the agent got it. */
export function ReadImage({ attachment }: { attachment: ImageAttachment }): ReactNode {
  const url = useImageUrl(attachment, undefined);
  return <div className="read-image">{url && <img src={url} alt={attachment.name} />}</div>;
}
