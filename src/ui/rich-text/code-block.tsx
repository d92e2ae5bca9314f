import { SquareTerminal } from "lucide-react";
import { type ReactNode, use, useRef } from "react";
import { MAX_COMMAND_BYTES } from "../../protocol/limits.ts";
import { goToTerminal, terminalInView } from "../dock/dock-actions.ts";
import { call } from "../host/connection.ts";
import { IconButton } from "../kit/buttons.tsx";
import { CopyButton, copyText } from "../kit/clipboard.tsx";
import { tell } from "../store.ts";
import { MarkdownContext } from "./markdown-context.ts";
import { commandIn, isShellLanguage } from "./shell-command.ts";

/** Resolves to why the command is not at the prompt, if it is not. */
async function tryPrompt(command: string): Promise<string | undefined> {
  const terminalId = terminalInView()?.id;
  if (!terminalId) return "No terminal is open.";
  // The host refuses it by its start alone, and the whole might not fit in a message.
  const reply = await call("putAtPrompt", { terminalId, text: command.slice(0, MAX_COMMAND_BYTES + 1) });
  if (!reply.ok) return reply.message;
  goToTerminal(terminalId);
  return undefined;
}

async function putOrCopy(command: string): Promise<void> {
  if (command === "") return tell("This block holds no command.");
  const reason = await tryPrompt(command);
  if (!reason) tell("The command is at the prompt. Enter runs it.");
  else if (await copyText(command)) tell(`Copied instead. ${reason}`);
}

function PromptButton({ command }: { command(): string }): ReactNode {
  const isBusy = useRef(false);
  const onClick = async (detail: number): Promise<void> => {
    // The second click of a double click would find the line taken, and copy.
    if (isBusy.current || detail > 1) return;
    isBusy.current = true;
    await putOrCopy(command());
    isBusy.current = false;
  };
  return (
    <IconButton
      icon={SquareTerminal}
      label="Put at the prompt"
      // Nor may it take the keyboard back from the terminal.
      onMouseDown={(event) => event.preventDefault()}
      onClick={({ detail }) => onClick(detail)}
    />
  );
}

interface CodeBlockProps {
  title?: string;
  "data-block"?: number;
  "data-language"?: string;
  "data-continued"?: boolean;
  "data-continues"?: boolean;
  children?: ReactNode;
}

/** A code block, or one part of a long one. The buttons of each part take the whole. */
export function CodeBlock(props: CodeBlockProps): ReactNode {
  const { title, "data-block": block = 0, "data-language": language = "", children, ...seams } = props;
  const { codeOf } = use(MarkdownContext);
  return (
    <div className="code-block" {...seams}>
      {title && !seams["data-continued"] && <div className="code-caption">{title}</div>}
      <pre>{children}</pre>
      <div className="code-actions">
        {isShellLanguage(language) && <PromptButton command={() => commandIn(language, codeOf(block))} />}
        <CopyButton label="Copy code" text={() => codeOf(block)} />
      </div>
    </div>
  );
}
