import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Tip } from "../kit/tip.tsx";

/** It closes a tab, as in a browser. */
export const MIDDLE_BUTTON = 1;

interface TabButtonProps {
  icon: LucideIcon;
  label: string;
  tip?: string;
  className?: string;
  onPress(): void;
}

/** A tab may hold nothing focusable, so these are for the pointer. The strip has keys for the same actions. */
export function TabButton({ icon: Icon, label, tip = label, className = "", onPress }: TabButtonProps): ReactNode {
  return (
    <Tip text={tip}>
      {/* biome-ignore lint/a11y/useSemanticElements lint/a11y/useFocusableInteractive lint/a11y/useKeyWithClickEvents: see above */}
      <span
        role="button"
        className={`icon-button tab-button ${className}`}
        aria-label={label}
        onClick={(event) => {
          event.stopPropagation();
          onPress();
        }}
      >
        <Icon />
      </span>
    </Tip>
  );
}
