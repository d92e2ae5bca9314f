import { ChevronDown, SlidersHorizontal } from "lucide-react";
import { Popover } from "radix-ui";
import { type ReactNode, useEffect, useState } from "react";
import { type AgentOffer, type AgentOption, agentIn } from "../../../protocol/agents.ts";
import type { ConversationInfo } from "../../../protocol/conversations.ts";
import { act, call } from "../../host/connection.ts";
import { PopoverPanel } from "../../kit/popover.tsx";
import { Tip } from "../../kit/tip.tsx";
import { useApp } from "../../store.ts";
import type { Suggestion } from "./completion.tsx";
import { FilteredList } from "./option-list.tsx";

/** What the person is told of an agent before they choose it. */
export const REACH: Record<AgentOffer["reach"], string> = {
  held: "Runs and edits through Tandem",
  edits: "Runs through Tandem, edits files by itself",
  unknown: "May run and edit by itself, outside the sandbox",
};

const BUILTIN_COMMANDS = [{ name: "compact", hint: "what to keep", description: "Summarise the conversation so far" }];

/** "provider/model" or "agent/NAME". */
export function useChoice({ choice }: ConversationInfo): string | null {
  return useApp((app) => choice?.model ?? app.defaultChoice);
}

/** Has the conversation's agent start while the person types, so that it is ready and its commands are known. */
export function useEarlyStart(conversation: ConversationInfo, isTyping: boolean): void {
  const conversationId = conversation.id;
  const agent = agentIn(useChoice(conversation));
  useEffect(() => {
    if (agent && isTyping) void call("prepareAgent", { conversationId });
  }, [agent, isTyping, conversationId]);
}

/** The agent's commands that fit a draft of one word with a slash before it. */
export function useCommandSuggestions(conversation: ConversationInfo, draft: string): Suggestion[] {
  const isBuiltin = agentIn(useChoice(conversation)) === undefined;
  const commands = useApp((app) => (isBuiltin ? BUILTIN_COMMANDS : app.agentControls[conversation.id]?.commands));
  const typed = /^\/(\S*)$/.exec(draft)?.[1]?.toLowerCase();
  if (!commands || typed === undefined || typed === "cd") return [];
  const byName = new Map(commands.map((command) => [command.name, command]));
  const place = (name: string): number => name.toLowerCase().indexOf(typed);
  return [...byName.values()]
    .filter(({ name }) => place(name) >= 0 && name !== "cd")
    .sort((a, b) => Math.sign(place(a.name)) - Math.sign(place(b.name)))
    .map(({ name, hint, description }) => ({
      draft: `/${name} `,
      row: (
        <>
          <code>/{name}</code>
          <span className="option-note">{[hint, description].filter(Boolean).join(" · ")}</span>
        </>
      ),
    }));
}

interface PickerProps {
  conversationId: string;
  label: string;
  options: AgentOption[];
  /** What is in use, if the button has room to say so. */
  now?: string;
}

function OptionPicker({ conversationId, label, options, now }: PickerProps): ReactNode {
  const [open, setOpen] = useState(false);
  const rows = options.flatMap((option) =>
    option.choices.map(({ value, name, description }) => ({
      key: `${option.id} ${value}`,
      name: name || value,
      heading: now === undefined ? option.name : undefined,
      note: description,
      isInUse: value === option.value,
      onPick: () => {
        void act("setAgentOption", { conversationId, optionId: option.id, value });
        setOpen(false);
      },
    })),
  );
  return (
    <Popover.Root open={open} onOpenChange={setOpen}>
      <Tip text={open ? "" : label}>
        {now === undefined ? (
          <Popover.Trigger className="icon-button" aria-label={label}>
            <SlidersHorizontal />
          </Popover.Trigger>
        ) : (
          <Popover.Trigger className="quiet-button agent-option" aria-label={`${label}: ${now}`}>
            <span>{now}</span>
            <ChevronDown />
          </Popover.Trigger>
        )}
      </Tip>
      <PopoverPanel className="model-picker" aria-label={label} side="top" returnsTo="message">
        <FilteredList label={label} placeholder={label} rows={rows} whenNone="Nothing matches." />
      </PopoverPanel>
    </Popover.Root>
  );
}

/** The model and the mode of the conversation's agent while it runs, and one button for its other options. */
export function AgentOptions({ conversationId }: { conversationId: string }): ReactNode {
  const offered = useApp((app) => app.agentControls[conversationId]?.options);
  const options = offered?.filter(({ choices }) => choices.length > 1) ?? [];
  const main = ["model", "mode"].flatMap((wanted) => options.find(({ category }) => category === wanted) ?? []);
  const others = options.filter((option) => !main.includes(option));
  return (
    <>
      {main.map((option) => (
        <OptionPicker
          key={option.id}
          conversationId={conversationId}
          label={option.name}
          options={[option]}
          now={option.choices.find(({ value }) => value === option.value)?.name || option.value}
        />
      ))}
      {others.length > 0 && <OptionPicker conversationId={conversationId} label="More options" options={others} />}
    </>
  );
}
