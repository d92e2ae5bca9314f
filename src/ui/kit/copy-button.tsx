import { Check, Copy } from "lucide-react";
import { type ReactNode, useState } from "react";
import { copyText } from "./clipboard.ts";
import { IconButton } from "./icon-button.tsx";

const CONFIRM_MS = 1200;

export function CopyButton({ label, text }: { label: string; text: () => string }): ReactNode {
  const [copied, setCopied] = useState(false);
  const copy = async (): Promise<void> => {
    if (!(await copyText(text()))) return;
    setCopied(true);
    setTimeout(() => setCopied(false), CONFIRM_MS);
  };
  return <IconButton icon={copied ? Check : Copy} label={label} onClick={copy} />;
}
