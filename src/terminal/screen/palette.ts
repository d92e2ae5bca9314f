import type { Terminal as Emulator } from "@xterm/headless";
import { standardColour } from "../../common/colours.ts";
import type { TerminalColours } from "../../protocol/terminals.ts";

const INDEXED = 4;
const NAMED = { 10: "foreground", 11: "background", 12: "foreground" } as const;
/** The sequence that resets a colour has the number of the one that sets it, plus this. */
const RESET_OFFSET = 100;
const COLOUR = /^(?:#([\da-f]{2})([\da-f]{2})([\da-f]{2})|rgb:([\da-f]{1,4})\/([\da-f]{1,4})\/([\da-f]{1,4}))$/i;

/** In the form of an answer: "rgb:rrrr/gggg/bbbb". */
function spell(colour: string): string | undefined {
  const channels = COLOUR.exec(colour)?.slice(1).filter(Boolean);
  return channels && `rgb:${channels.map((channel) => channel.repeat(4).slice(0, 4)).join("/")}`;
}

/** The colours that programs have set. A headless emulator keeps none and answers no query about them. */
export class Palette {
  /** By what comes before the colour in the sequence, such as "4;1" or "11". */
  private readonly changed = new Map<string, string>();

  constructor(
    { parser }: Emulator,
    theme: () => TerminalColours,
    private readonly reply: (text: string) => void,
  ) {
    parser.registerOscHandler(INDEXED, (request) => {
      for (const [, digits, colour = ""] of request.matchAll(/(\d+);([^;]*)/g)) {
        const index = Number(digits);
        if (index < 256) this.take(`${INDEXED};${index}`, colour, theme().ansi[index] ?? standardColour(index));
      }
      return true;
    });
    parser.registerOscHandler(INDEXED + RESET_OFFSET, (request) => {
      const slots = request ? request.split(";").map((index) => `${INDEXED};${index}`) : [...this.changed.keys()];
      for (const slot of slots) if (slot.includes(";")) this.changed.delete(slot);
      return true;
    });
    for (const [slot, name] of Object.entries(NAMED)) {
      parser.registerOscHandler(Number(slot), (request) => this.take(slot, request, theme()[name]));
      parser.registerOscHandler(Number(slot) + RESET_OFFSET, () => this.changed.delete(slot));
    }
  }

  serialise(): string {
    return [...this.changed].map(([slot, colour]) => `\x1b]${slot};${colour}\x07`).join("");
  }

  private take(slot: string, request: string, themes: string): true {
    const colour = spell(request);
    if (request === "?") this.reply(`\x1b]${slot};${this.changed.get(slot) ?? spell(themes)}\x1b\\`);
    else if (colour) this.changed.set(slot, colour);
    return true;
  }
}
