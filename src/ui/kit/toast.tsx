import { Info, X } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { openSettings, useTransient } from "../store.ts";
import { Button, IconButton } from "./buttons.tsx";

const SHOWN_MS = 10_000;

function dismiss(): void {
  useTransient.setState({ toast: undefined });
}

export function Toast(): ReactNode {
  const toast = useTransient((state) => state.toast);
  useEffect(() => {
    const timer = toast && setTimeout(dismiss, SHOWN_MS);
    return () => clearTimeout(timer);
  }, [toast]);
  if (!toast) return null;
  const { text, opensSettings } = toast;
  return (
    <div className="toast row" role="alert">
      <Info />
      <span>{text}</span>
      {opensSettings && <Button onClick={() => openSettings(opensSettings)}>Open settings</Button>}
      <IconButton icon={X} label="Dismiss" onClick={dismiss} />
    </div>
  );
}
