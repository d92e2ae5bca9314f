import { openTandem } from "./browser.ts";
import type { HomeOptions } from "./home.ts";
import { use } from "./models/server.ts";

/** A call on the person's tab, whose id is in an earlier `terminal_list`. */
export const inTab =
  (name: string, input: object = {}) =>
  (results: string[]) =>
    use(name, { terminal: /"id":"(t-\w+)"[^}]*"access":"read/.exec(results.join())?.[1], ...input });

/** The window, with the keyboard in a tab that is shared as "Read + run". */
export async function openSharedTab(options: HomeOptions = {}) {
  const window = await openTandem(options);
  const { page, button, tabs, newTab, pane, atPrompt } = window;
  await newTab();
  await button("Share with agent").click();
  await button("Read + run").click();
  await pane.click();
  await atPrompt();
  return { ...window, tab: tabs.last(), card: page.getByRole("region", { name: "Approval needed" }) };
}
