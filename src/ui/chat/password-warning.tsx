import { Lock } from "lucide-react";
import type { ReactNode } from "react";
import { goToTerminal } from "../dock/dock-actions.ts";

const WORDS = {
  asking: "The agent's command asks for a password. Type it in the terminal: this box goes to the model.",
  over: "This was typed while a terminal wanted a password, so it is not being saved.",
  heldBack: "Not sent. If this is a password, delete it. If it is for the model, send it again.",
};

interface PasswordWarningProps {
  /** The terminal that asks, until it has stopped. */
  terminalId: string | undefined;
  isHeldBack: boolean;
}

export function PasswordWarning({ terminalId, isHeldBack }: PasswordWarningProps): ReactNode {
  return (
    <div className="password-warning">
      <Lock />
      <span role="alert">{WORDS[isHeldBack ? "heldBack" : terminalId ? "asking" : "over"]}</span>
      {terminalId && (
        <button type="button" className="button" onClick={() => goToTerminal(terminalId)}>
          Go to the terminal
        </button>
      )}
    </div>
  );
}
