import { Check, Copy, type LucideIcon } from "lucide-react";
import { type ReactNode, useState } from "react";
import { tell } from "../store.ts";
import { IconButton } from "./buttons.tsx";

/** Resolves to whether it worked. If not, the person has been told. */
export async function copyText(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    tell("The browser does not allow Tandem to copy.");
    return false;
  }
}

const CONFIRM_MS = 1200;

interface CopyProps {
  label: string;
  icon?: LucideIcon;
  /** Undefined if there turns out to be nothing to copy. */
  text(): string | Promise<string | undefined>;
}

export function CopyButton({ label, icon = Copy, text }: CopyProps): ReactNode {
  const [copied, setCopied] = useState(false);
  const copy = async (): Promise<void> => {
    const wanted = await text();
    if (wanted === undefined || !(await copyText(wanted))) return;
    setCopied(true);
    setTimeout(() => setCopied(false), CONFIRM_MS);
  };
  return <IconButton icon={copied ? Check : icon} label={label} onClick={copy} />;
}
