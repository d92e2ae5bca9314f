import { describe, test } from "vitest";
import { openDock } from "../support/dock.ts";

// The line editor counts an emoji's parts, and so steps back by more or fewer columns than were drawn.
describe.each(["bash", "zsh"] as const)("%s", (shell) => {
  test.each(["👩‍💻", "❤️", "👍🏽"])("the prompt is free again once %s is rubbed out", async (emoji) => {
    const tab = openDock(shell, {
      rc: "PS1='somewhere> '; [ -z \"$ZSH_VERSION\" ] || setopt combiningchars",
    }).personTab();
    await tab.free();
    tab.type(emoji);
    await tab.sees(/> \S/);
    await tab.status().toEqual({ kind: "typing" });
    tab.type("\x7f\x7f\x7f");
    await tab.free();
  });
});
