import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";

/** The highlighted option of a list that is driven from a text field. It starts again whenever `filter` changes. */
export function useListChoice(
  count: number,
  filter: string,
  initial: number,
): { index: number; move(event: KeyboardEvent): boolean } {
  const [choice, setChoice] = useState<{ filter: string; index: number }>();
  const index = Math.min(choice?.filter === filter ? choice.index : initial, count - 1);
  const move = (event: KeyboardEvent): boolean => {
    if (count === 0 || (event.key !== "ArrowDown" && event.key !== "ArrowUp")) return false;
    event.preventDefault();
    setChoice({ filter, index: event.key === "ArrowDown" ? (index + 1) % count : index < 1 ? count - 1 : index - 1 });
    return true;
  };
  return { index, move };
}

interface OptionProps {
  id: string;
  highlighted: boolean;
  onChoose(): void;
  children: ReactNode;
}

/** A row of a list whose keyboard stays in a text field. */
export function Option({ id, highlighted, onChoose, children }: OptionProps): ReactNode {
  const row = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    if (highlighted) row.current?.scrollIntoView({ block: "nearest" });
  }, [highlighted]);
  return (
    <button
      ref={row}
      id={id}
      type="button"
      role="option"
      className="option"
      tabIndex={-1}
      aria-selected={highlighted}
      onMouseDown={(event) => event.preventDefault()}
      onClick={onChoose}
    >
      {children}
    </button>
  );
}
