/** In these, commands follow a prompt and the other lines are output. */
const SESSIONS = ["console", "shell-session", "shellsession", "sh-session", "terminal"];
const SCRIPTS = ["sh", "bash", "zsh", "fish", "shell", "shellscript", "powershell", "pwsh", "ps1"];

/** `$ `, `% `, `❯ `, `me@box:~/api$ ` or `PS C:\api> `, perhaps after `(venv) `. A lone `# ` is as often a comment. */
const PROMPT = /^ *(?:\([\w.-]+\) )?(?:[$%❯]|\[?[\w.-]+@[\w.-]+(?:[: ][^\s$#%]*)? ?[$#%]|PS(?: [^>]*)?>)(?: +|$)/;
/** The shell would ask for more after such a line. */
const GOES_ON = /(?:[\\|]|&&) *$/;
const CONTINUATION_PROMPT = /^>(?: |$)/;

export function isShellLanguage(language: string): boolean {
  return SESSIONS.includes(language) || SCRIPTS.includes(language);
}

/** What the person would type of a shell block: no prompts, no output, and no blank lines around it. */
export function commandIn(language: string, block: string): string {
  const all = block.split("\n");
  const isFilled = (line: string): boolean => /[^ \t]/.test(line);
  const lines = all.slice(Math.max(0, all.findIndex(isFilled)), all.findLastIndex(isFilled) + 1);
  // In a script, a later line that looks like a prompt may be part of a string or a here-document.
  const first = lines.find((line) => isFilled(line) && !line.startsWith("#")) ?? "";
  const hasPrompts = SESSIONS.includes(language) ? lines.some((line) => PROMPT.test(line)) : PROMPT.test(first);
  if (!hasPrompts) return lines.join("\n");
  const typed: string[] = [];
  let followsTyped = false;
  /** The word that ends the here-document which is being typed. */
  let awaited: string | undefined;
  for (const line of lines) {
    const goesOn: boolean = followsTyped && (awaited !== undefined || GOES_ON.test(typed.at(-1) ?? ""));
    // npm's output starts with "> " too, but only after a blank line.
    const isContinuation: boolean = goesOn || (followsTyped && CONTINUATION_PROMPT.test(line));
    followsTyped = isContinuation || PROMPT.test(line);
    if (!followsTyped) continue;
    const text = line.replace(isContinuation ? CONTINUATION_PROMPT : PROMPT, "");
    if (text !== "" || awaited !== undefined) typed.push(text);
    if (awaited === undefined) awaited = /(?<!<)<<-? *["']?([A-Za-z_]\w*)/.exec(text)?.[1];
    else if (text.trim() === awaited) awaited = undefined;
  }
  return typed.join("\n");
}
