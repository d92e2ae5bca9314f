import { EFFECTS, FIRST_TRUE_INK, PLAIN, packStyle, type Style } from "../../common/colours.ts";

const [ZERO, NINE, COLON, SEMICOLON] = [0x30, 0x39, 0x3a, 0x3b];
/** What follows 38, 48 or 58 to say how the colour is given. */
const [BY_CHANNELS, BY_INDEX] = [2, 5];

/** The style in which a program prints just now. A flood can change it at every character, so that allocates nothing. */
export class Pen implements Style {
  style = PLAIN;
  effects = 0;
  foreground = 0;
  background = 0;
  private text = "";
  private at = 0;
  private end = 0;

  /** Takes the parameters of an SGR sequence, such as "1;31", which stand between two offsets. */
  apply(text: string, start = 0, end = text.length): void {
    this.text = text;
    this.at = start;
    this.end = end;
    while (this.at <= end) {
      this.applyCode(this.next());
      while (this.hasSubparameter) this.next();
    }
    this.text = "";
    this.style = packStyle(this);
  }

  /** The number just read is followed by a colon. */
  private get hasSubparameter(): boolean {
    return this.at <= this.end && this.text.charCodeAt(this.at - 1) === COLON;
  }

  private next(): number {
    let value = 0;
    for (; this.at < this.end; this.at++) {
      const code = this.text.charCodeAt(this.at);
      if (code < ZERO || code > NINE) break;
      value = value * 10 + code - ZERO;
    }
    this.at++;
    return value;
  }

  private applyCode(code: number): void {
    if (code === 0) {
      this.effects = 0;
      this.foreground = 0;
      this.background = 0;
    } else if (code >= 30 && code <= 39) this.foreground = this.readInk(code - 30) ?? this.foreground;
    else if (code >= 40 && code <= 49) this.background = this.readInk(code - 40) ?? this.background;
    else if (code >= 90 && code <= 97) this.foreground = 9 + code - 90;
    else if (code >= 100 && code <= 107) this.background = 9 + code - 100;
    else if (code === 1) this.effects |= EFFECTS.bold;
    else if (code === 2) this.effects |= EFFECTS.dim;
    else if (code === 22) this.effects &= ~(EFFECTS.bold | EFFECTS.dim);
    else if (code === 24 || (code === 4 && this.hasSubparameter && this.next() === 0))
      this.effects &= ~EFFECTS.underline;
    else if (code === 4) this.effects |= EFFECTS.underline;
    else if (code === 7) this.effects |= EFFECTS.inverse;
    else if (code === 27) this.effects &= ~EFFECTS.inverse;
    // An underline's colour is not kept, but its numbers must not be taken for codes.
    else if (code === 58) this.readInk(8);
  }

  /** By the code's last digit: one of eight colours, one that further numbers give, or the default. */
  private readInk(digit: number): number | undefined {
    if (digit !== 8) return digit === 9 ? 0 : 1 + digit;
    const mode = this.next();
    if (mode === BY_INDEX) return 1 + (this.next() & 255);
    if (mode !== BY_CHANNELS) return undefined;
    let rgb = 0;
    // With colons a colour space may come first, and is shifted out.
    for (let count = 0; count < 3 || (count === 3 && this.hasSubparameter); count++)
      rgb = ((rgb << 8) | (this.next() & 255)) & 0xffffff;
    return FIRST_TRUE_INK + rgb;
  }
}

/** Where the "m" is, if a whole SGR sequence starts here and ends before `limit`. Otherwise -1. */
export function endOfStyle(text: string, start: number, limit: number): number {
  if (text[start] !== "\x1b" || text[start + 1] !== "[") return -1;
  for (let index = start + 2; index < limit; index++) {
    const code = text.charCodeAt(index);
    if (code < ZERO || code > SEMICOLON) return text[index] === "m" ? index : -1;
  }
  return -1;
}
