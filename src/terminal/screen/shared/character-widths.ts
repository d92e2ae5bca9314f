/** Columns for each code point by itself. */
interface WidthTable {
  wcwidth(code: number): 0 | 1 | 2;
}

/** xterm's Unicode 11 addon, which gives its table only to a terminal. The host and the window load it differently. */
interface TableAddon {
  activate(terminal: never): void;
}

interface UnicodeUser {
  unicode: { register(widths: CharacterWidths): void; activeVersion: string };
}

/** What a code point is, and so what may join the cell that it ends. */
const KIND = { plain: 0, keycap: 1, emoji: 2, person: 3, skinTone: 4, flagHalf: 5, joiner: 6 };
const JOINER = 0x200d;
const AS_EMOJI = 0xfe0f;
/** Unicode's own bound on a run of marks. Without one, a flood of them would grow a single cell for ever. */
const MAX_JOINED = 30;
/** Emoji are added in these two ranges. Naming them keeps a Node and a browser of different ages in agreement. */
const WIDE_EMOJI = /[\p{Emoji_Presentation}\u{1f6d5}-\u{1f6df}\u{1fa70}-\u{1faff}]/u;
const CACHED_CODES = 0x20000;

function kindOf(character: string): number {
  if (!/\p{Emoji}/u.test(character) && !WIDE_EMOJI.test(character)) return KIND.plain;
  if (character < "\x7f") return KIND.keycap;
  if (/\p{Regional_Indicator}/u.test(character)) return KIND.flagHalf;
  if (/\p{Emoji_Modifier}/u.test(character)) return KIND.skinTone;
  return /\p{Emoji_Modifier_Base}/u.test(character) ? KIND.person : KIND.emoji;
}

/** xterm reads the lowest three bits, and hands the whole back with the next code point. */
function pack(width: number, kind: number, joinedCount: number): number {
  return (joinedCount << 6) | (kind << 3) | (width << 1) | (joinedCount > 0 ? 1 : 0);
}

/** The columns of the cell so far, from a result of `charProperties`. */
export function widthIn(properties: number): number {
  return (properties >> 1) & 3;
}

/** Whether the code point went into the cell before it. */
export function joinsIn(properties: number): boolean {
  return (properties & 1) === 1;
}

function kindIn(properties: number): number {
  return (properties >> 3) & 7;
}

/**
 * How text falls into cells, for the host's screen, the window's and the captured output alike. An emoji that is joined
 * from several is one wide cell. xterm's grapheme addon would do that too, but it misreads its own table under Node,
 * where 🙂 comes out narrow, and it gives a column to a zero-width space.
 */
export class CharacterWidths {
  readonly version = "tandem";
  private table!: WidthTable;
  /** Each code point's properties when it stands alone, plus one. */
  private readonly known = new Uint8Array(CACHED_CODES);

  constructor(addon: TableAddon) {
    const register = (table: WidthTable): void => {
      this.table = table;
    };
    addon.activate({ unicode: { register } } as never);
  }

  applyTo({ unicode }: UnicodeUser): void {
    unicode.register(this);
    unicode.activeVersion = this.version;
  }

  wcwidth(code: number): 0 | 1 | 2 {
    return widthIn(this.alone(code)) as 0 | 1 | 2;
  }

  /** Whether there is a cell that this code point would join. */
  mayJoin(code: number): boolean {
    const alone = this.alone(code);
    return widthIn(alone) === 0 || kindIn(alone) > KIND.keycap;
  }

  /** `preceding` is the result for the code point before, or 0 after a control character or a sequence. */
  charProperties(code: number, preceding: number): number {
    const alone = this.alone(code);
    if (code < 0x7f) return alone;
    const kind = kindIn(alone);
    const before = kindIn(preceding);
    const count = (preceding >> 6) + 1;
    const canJoin = preceding !== 0 && count <= MAX_JOINED;
    if (widthIn(alone) === 0) {
      // xterm gives a column to a mark that has nothing to join, whatever it is told.
      if (!canJoin) return pack(1, KIND.plain, 0);
      const isEmoji = before === KIND.emoji || before === KIND.person;
      if (code === JOINER) return pack(widthIn(preceding), isEmoji ? KIND.joiner : KIND.plain, count);
      return pack(code === AS_EMOJI && (isEmoji || before === KIND.keycap) ? 2 : widthIn(preceding), before, count);
    }
    if (!canJoin) return alone;
    if (before === KIND.joiner && (kind === KIND.emoji || kind === KIND.person)) return pack(2, kind, count);
    if (before === KIND.person && kind === KIND.skinTone) return pack(2, KIND.emoji, count);
    return before === KIND.flagHalf && kind === KIND.flagHalf ? pack(2, KIND.plain, count) : alone;
  }

  private alone(code: number): number {
    if (code >= CACHED_CODES) return pack(this.table.wcwidth(code), KIND.plain, 0);
    return (this.known[code] || this.learn(code)) - 1;
  }

  private learn(code: number): number {
    const character = String.fromCodePoint(code);
    const kind = kindOf(character);
    const width = kind !== KIND.flagHalf && WIDE_EMOJI.test(character) ? 2 : this.table.wcwidth(code);
    const entry = pack(width, kind, 0) + 1;
    this.known[code] = entry;
    return entry;
  }
}
