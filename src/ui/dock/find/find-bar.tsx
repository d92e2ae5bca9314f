import type { Terminal } from "@xterm/xterm";
import { ArrowDown, ArrowUp, CaseSensitive, Regex, WholeWord, X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import { IconButton } from "../../kit/buttons.tsx";
import { actionFor, chordOf } from "../shortcuts/chords.ts";
import { type FindCount, Finder, MAX_MATCHES } from "./finder.ts";
import { compile, type FindOptions, type Pattern } from "./pattern.ts";

const OPTIONS = [
  { name: "matchCase", icon: CaseSensitive, label: "Match case", keys: "Alt+C" },
  { name: "wholeWord", icon: WholeWord, label: "Match whole word", keys: "Alt+W" },
  { name: "regex", icon: Regex, label: "Use regular expression", keys: "Alt+R" },
] as const;

function describe(pattern: Pattern | undefined | null, { position, total, tooSlow }: FindCount): string {
  if (!pattern) return pattern === null ? "Invalid pattern" : "";
  if (tooSlow) return "Too slow";
  return total === 0 ? "No results" : `${position} of ${total}${total >= MAX_MATCHES ? "+" : ""}`;
}

interface FindBarProps {
  terminal: Terminal;
  /** A new object for each press of the key, with the text that was selected. */
  request: { text: string };
  onClose(): void;
}

export function FindBar({ terminal, request, onClose }: FindBarProps): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const [finder, setFinder] = useState<Finder>();
  const [text, setText] = useState(request.text);
  const [options, setOptions] = useState<FindOptions>({});
  const [count, setCount] = useState<FindCount>({ position: 0, total: 0 });
  const pattern = useMemo(() => compile(text, options), [text, options]);

  useEffect(() => {
    const made = new Finder(terminal, setCount);
    setFinder(made);
    return () => made.dispose();
  }, [terminal]);
  useEffect(() => finder?.search(pattern ?? undefined), [finder, pattern]);
  useEffect(() => {
    if (request.text) setText(request.text);
    input.current?.select();
  }, [request]);

  // It moves to the bottom edge when it would cover the current match.
  useEffect(() => {
    const bar = input.current?.parentElement;
    const match = count.total > 0 && terminal.element?.querySelector(".find-match.current")?.getBoundingClientRect();
    if (!bar || !match) return;
    const { left, top, bottom } = bar.getBoundingClientRect();
    if (match.right > left && match.top < bottom && match.bottom > top) bar.classList.toggle("low");
  }, [count, terminal]);

  const toggle = (name: keyof FindOptions): void => setOptions({ ...options, [name]: !options[name] });
  const onKeyDown = (event: KeyboardEvent): void => {
    const chord = chordOf(event.nativeEvent);
    const option = OPTIONS.find(({ keys }) => keys === chord);
    if (event.nativeEvent.isComposing) return;
    if (option) toggle(option.name);
    else if (event.key === "Escape") onClose();
    else if (event.key === "Enter" && event.target === input.current) finder?.step(event.shiftKey ? 1 : -1);
    else if (actionFor(event.nativeEvent) === "find") input.current?.select();
    else return;
    event.preventDefault();
  };
  return (
    <search className="find-bar" onKeyDown={onKeyDown}>
      <input
        ref={input}
        className="field"
        aria-label="Find in terminal"
        aria-invalid={pattern === null}
        placeholder="Find"
        spellCheck={false}
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
      {OPTIONS.map(({ name, ...button }) => (
        <IconButton key={name} {...button} aria-pressed={options[name] ?? false} onClick={() => toggle(name)} />
      ))}
      <output className={pattern === null ? "problem" : undefined}>{describe(pattern, count)}</output>
      <IconButton icon={ArrowUp} label="Previous match" keys="Enter" data-repeats onClick={() => finder?.step(-1)} />
      <IconButton icon={ArrowDown} label="Next match" keys="Shift+Enter" data-repeats onClick={() => finder?.step(1)} />
      <IconButton icon={X} label="Close find" keys="Escape" onClick={onClose} />
    </search>
  );
}
