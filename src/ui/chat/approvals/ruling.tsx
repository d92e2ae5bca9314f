import { ListChecks, Shield, ShieldCheck, ShieldX } from "lucide-react";
import type { ReactNode } from "react";
import type { RowRuling } from "../../../protocol/conversations.ts";
import { Tip } from "../../kit/tip.tsx";

const KINDS = {
  mode: { Icon: Shield, words: "Not asked." },
  rule: { Icon: ListChecks, words: "Not asked." },
  approved: { Icon: ShieldCheck, words: "You approved this." },
  denied: { Icon: ShieldX, words: "You denied this." },
};

/** In a row's head: why the call had a card, or why it had none. */
export function RulingMark({ ruling }: { ruling: RowRuling | undefined }): ReactNode {
  if (!ruling) return null;
  const { Icon, words } = KINDS[ruling.by];
  const text = `${words} ${ruling.why}`.trim();
  return (
    <Tip text={text}>
      <span className="ruling" data-by={ruling.by} role="img" aria-label={text}>
        <Icon />
      </span>
    </Tip>
  );
}

/** Under a row: the person's reason for a denial, and while the row is open, the rule that let it through. */
export function RulingNote({ ruling, isOpen }: { ruling: RowRuling | undefined; isOpen?: boolean }): ReactNode {
  const text = ruling?.denial ? `You said: ${ruling.denial}` : isOpen && ruling?.by === "rule" && ruling.why;
  return text ? <p className="tool-note hint">{text}</p> : null;
}
