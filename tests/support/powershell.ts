import which from "which";
import { type OpenDockOptions, openDock } from "./dock.ts";
import type { HomeOptions } from "./home.ts";

const PROFILE = ".config/powershell/Microsoft.PowerShell_profile.ps1";
const PLAIN_PROMPT = "function prompt { '$ ' }";

/** A home whose tabs run PowerShell, with a plain prompt and then `profile`. */
export function powerShellHome(profile = "", { files, env }: HomeOptions = {}): HomeOptions {
  return {
    files: { [PROFILE]: `${PLAIN_PROMPT}\n${profile}`, ...files },
    env: { POWERSHELL_TELEMETRY_OPTOUT: "1", POWERSHELL_UPDATECHECK: "Off", ...env },
    settings: { terminal: { shell: which.sync("pwsh") } },
  };
}

/** A PowerShell tab that is shared as "Read + run". */
export function openPowerShell(profile = "", options: OpenDockOptions = {}) {
  const session = openDock("bash", { ...options, ...powerShellHome(profile, options) });
  const tab = session.personTab("read-run");
  const inTab = (name: string, input: object = {}) => session.call(name, { terminal: tab.id, ...input });
  const approved = async (name: string, input: object) => {
    const result = inTab(name, input);
    (await session.card()).answer(true);
    return result;
  };
  return { ...session, tab, inTab, approved, run: (command: string) => approved("terminal_run", { command }) };
}
