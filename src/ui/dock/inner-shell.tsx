import { Plug } from "lucide-react";
import type { ReactNode } from "react";
import type { TabInfo } from "../../protocol/terminals.ts";
import { act } from "../connection.ts";
import { Tip } from "../kit/tip.tsx";
import { showTerminal } from "./dock-actions.ts";
import { TabButton } from "./tab-button.tsx";

export const INTEGRATE_LABEL = "Turn on integration";

/** Brings the tab up first, so that the person sees what is typed. */
export function integrate({ id, innerShell }: TabInfo): void {
  if (innerShell === null) return;
  showTerminal(id);
  void act("integrateTab", { terminalId: id });
}

/** The host that a tab has been followed to, and the button that follows it further. */
export function InnerShell({ tab }: { tab: TabInfo }): ReactNode {
  const { host, innerShell } = tab;
  const where = innerShell === "ssh" ? "this ssh session" : `this ${innerShell}`;
  return (
    <>
      {host !== null && (
        <Tip text={`This shell is on ${host}.`}>
          <span className="pill tab-host">{`${host} `}</span>
        </Tip>
      )}
      {innerShell !== null && (
        <TabButton
          icon={Plug}
          label={INTEGRATE_LABEL}
          tip={`${INTEGRATE_LABEL} in ${where}. Types one line at its prompt, and installs nothing.`}
          onPress={() => integrate(tab)}
        />
      )}
    </>
  );
}
