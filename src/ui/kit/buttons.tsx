import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { Tip } from "./tip.tsx";

interface ButtonProps extends ComponentProps<"button"> {
  tone?: "primary" | "danger";
}

export function Button({ tone, ...button }: ButtonProps): ReactNode {
  return <button type="button" className={tone ? `button ${tone}` : "button"} {...button} />;
}

interface IconButtonProps extends ComponentProps<"button"> {
  icon: LucideIcon;
  label: string;
  keys?: string;
}

export function IconButton({ icon: Icon, label, keys, className = "", ...button }: IconButtonProps): ReactNode {
  return (
    <Tip text={label} keys={keys}>
      <button type="button" className={`icon-button ${className}`} aria-label={label} {...button}>
        <Icon />
      </button>
    </Tip>
  );
}
