/** Texts that are slow to parse, colour or lay out. Each is about `chars` long, and ends with `LAST_WORD`. */
export const LAST_WORD = "omega";

function repeated(chars: number, piece: (index: number) => string): string {
  const pieces: string[] = [];
  for (let length = 0; length < chars; length += pieces.at(-1)?.length ?? chars) pieces.push(piece(pieces.length));
  return pieces.join("");
}

export function table(chars: number): string {
  const rows = repeated(chars, (index) => `| ${index} | \`pkg-${index}\` | 1.${index % 30}.0 | **ok** | MIT |\n`);
  return `| Row | Package | Version | State | Licence |\n| --- | --- | --- | --- | --- |\n${rows}| ${LAST_WORD} |\n`;
}

export function line(chars: number): string {
  return repeated(chars, (index) => `${(index * 2654435761).toString(36)}${index % 3 ? "," : " "}`) + LAST_WORD;
}

export function fenced(language: string, code: string): string {
  return `\`\`\`${language}\n${code}\n\`\`\`\n`;
}

export function code(chars: number): string {
  return `${repeated(chars, (index) => `const total${index} = sum(items, "price") * ${index}; // net\n`)}${LAST_WORD}`;
}

export function manual(chars: number): string {
  const section = (index: number): string =>
    `## Step ${index}\n\nThe **cause** is in \`total\`, which [leaves out](#step-${index + 1}) the count.\n\n- It reads the price.\n- It adds it *once*.\n\n${fenced("ts", `const sum = add(${index}, "x");`)}\n`;
  return repeated(chars, section) + LAST_WORD;
}

export function json(chars: number): string {
  return `[${repeated(chars, (index) => `{"id":${index},"ok":true,"tags":["a","b"]},`)}"${LAST_WORD}"]`;
}

export function list(chars: number): string {
  return `${repeated(chars, (index) => `1. Item ${index}\n   - with *more*\n`)}1. ${LAST_WORD}`;
}

export function nested(chars: number): string {
  return `${"*".repeat(chars / 2)}deep${"*".repeat(chars / 2)} ${LAST_WORD}`;
}
