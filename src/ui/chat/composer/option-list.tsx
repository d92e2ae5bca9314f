import { Check } from "lucide-react";
import { Fragment, type KeyboardEvent, type ReactNode, useEffect, useId, useRef, useState } from "react";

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
  /** Where its text alone would not say what it is. */
  label?: string;
  highlighted: boolean;
  onChoose(): void;
  children: ReactNode;
}

/** A row of a list whose keyboard stays in a text field. */
export function Option({ id, label, highlighted, onChoose, children }: OptionProps): ReactNode {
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
      aria-label={label}
      aria-selected={highlighted}
      onMouseDown={(event) => event.preventDefault()}
      onClick={onChoose}
    >
      {children}
    </button>
  );
}

export interface ListRow {
  key: string;
  name: string;
  /** Stands once, above the rows that share it. */
  heading?: string;
  /** At the end of its line. */
  group?: string;
  /** On a line of its own. */
  note?: string;
  isInUse: boolean;
  onPick(): void;
}

interface FilteredListProps {
  label: string;
  placeholder: string;
  rows: ListRow[];
  whenNone: string | undefined;
}

/** Rows under a field that narrows them down. */
export function FilteredList({ label, placeholder, rows, whenNone }: FilteredListProps): ReactNode {
  const [filter, setFilter] = useState("");
  const words = filter.toLowerCase().split(/\s+/);
  const shown = rows.filter(({ name, heading = "", group = "" }) =>
    words.every((word) => `${heading} ${group} ${name}`.toLowerCase().includes(word)),
  );
  const { index, move } = useListChoice(
    shown.length,
    filter,
    filter
      ? 0
      : Math.max(
          0,
          shown.findIndex(({ isInUse }) => isInUse),
        ),
  );
  const id = useId();
  const onKeyDown = (event: KeyboardEvent): void => {
    const row = shown[index];
    if (event.nativeEvent.isComposing || move(event) || event.key !== "Enter" || !row) return;
    event.preventDefault();
    row.onPick();
  };
  return (
    <>
      <input
        role="combobox"
        aria-label={placeholder}
        aria-expanded
        aria-controls={id}
        aria-activedescendant={index < 0 ? undefined : `${id}-${index}`}
        placeholder={placeholder}
        spellCheck={false}
        value={filter}
        onChange={({ target }) => setFilter(target.value)}
        onKeyDown={onKeyDown}
      />
      <div id={id} className="options" role="listbox" aria-label={label}>
        {shown.map(({ key, name, heading, group, note, isInUse, onPick }, position) => (
          <Fragment key={key}>
            {heading && heading !== shown[position - 1]?.heading && (
              <div className="option-heading" aria-hidden>
                {heading}
              </div>
            )}
            <Option
              id={`${id}-${position}`}
              label={heading && `${heading}: ${name}`}
              highlighted={position === index}
              onChoose={onPick}
            >
              <span>{name}</span>
              {isInUse && <Check aria-label="In use" />}
              {group && <small>{group}</small>}
              {note && <span className="option-note own-line">{note}</span>}
            </Option>
          </Fragment>
        ))}
      </div>
      {shown.length === 0 && whenNone && <p>{whenNone}</p>}
    </>
  );
}
