import type { ReactNode } from "react";
import type { Confinement } from "../../protocol/terminals.ts";
import { Tip } from "../kit/tip.tsx";

export function confinementLabel(confinement: Confinement): string {
  if (!confinement.sandboxed) return "not sandboxed";
  const { network, lacksGuards } = confinement;
  return ["sandboxed", !network && "no network", lacksGuards && "guard missing"].filter(Boolean).join(" · ");
}

function toneOf(confinement: Confinement): string | undefined {
  if (!confinement.sandboxed) return "bad";
  return confinement.lacksGuards ? "waiting" : undefined;
}

function explain(confinement: Confinement): string {
  if (!confinement.sandboxed) return confinement.reason;
  const { project, caveat } = confinement;
  const writes = project ? `${project} and its own temporary files` : "only its own temporary files";
  return `This shell can write ${writes}, and cannot read your credentials. The same holds for what you type here.${caveat ? ` ${caveat}` : ""}`;
}

/** How a running shell is confined. `note` ends the hover. */
export function ConfinementPill({ confinement, note }: { confinement: Confinement; note: string }): ReactNode {
  return (
    <Tip text={`${explain(confinement)} ${note}`.trimEnd()}>
      <span className="pill" data-tone={toneOf(confinement)}>
        {confinementLabel(confinement)}
      </span>
    </Tip>
  );
}
