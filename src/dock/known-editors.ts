import { basename } from "node:path";

export interface EditorKind {
  isGraphical: boolean;
  /** `path` is absolute, so it cannot pass for an option or a command. */
  argumentsFor(path: string, line: number | undefined): string[];
}

type Style = EditorKind["argumentsFor"];

/** Always with a line, or VS Code would open a .code-workspace as a workspace, with its tasks. */
const goTo: Style = (path, line = 1) => ["--goto", `${path}:${line}`];
const colon: Style = (path, line) => [line ? `${path}:${line}` : path];
const plus: Style = (path, line) => (line ? [`+${line}`, path] : [path]);
const option: Style = (path, line) => (line ? ["--line", String(line), path] : [path]);

function kinds(isGraphical: boolean, argumentsFor: Style, names: string): [string, EditorKind][] {
  return names.split(" ").map((name) => [name, { isGraphical, argumentsFor }]);
}

/** In the order in which the graphical ones are looked for. */
const EDITORS = new Map([
  ...kinds(true, goTo, "code cursor windsurf codium code-insiders code-oss"),
  ...kinds(true, colon, "zed zeditor subl"),
  ...kinds(true, option, "idea webstorm pycharm goland clion rustrover phpstorm rubymine kate mate"),
  ...kinds(true, plus, "gvim mvim bbedit gnome-text-editor gedit xed pluma geany"),
  // Emacs opens a window if it can, and needs the terminal if not.
  ...kinds(false, plus, "vi vim nvim view nano pico micro kak joe ne mg mcedit emacs emacsclient"),
  ...kinds(false, colon, "hx helix"),
]);

export const GRAPHICAL_EDITORS = [...EDITORS].flatMap(([name, { isGraphical }]) => (isGraphical ? name : []));

/** A tab suits both kinds of program, and only the path is sure to be understood. */
export const UNKNOWN_EDITOR: EditorKind = { isGraphical: false, argumentsFor: (path) => [path] };

/** Shells, interpreters, what starts other programs, and what opens a file by its type. */
const RUNNERS = new RegExp(
  `^(?:${[
    "(?:ba|da|z|k|c|tc|fi|a|mk|pw|tcl|wi)?sh|nu|busybox|powershell|cmd|[cw]script|osascript",
    "node|nodejs|deno|bun|npx|tsx|python|pypy|py|perl|ruby|php|lua|luajit|java|rscript|[gm]?awk|make",
    "env|exec|sudo|doas|nohup|setsid|nice|time|timeout|xargs",
    "open|start|explorer|gio|gvfs-open|(?:xdg|gnome|kde|exo)-open|kioclient|mimeopen|run-mailcap|wslview",
  ].join("|")})\\d*$`,
);

/** Without what follows a dot, as in vim.basic, code.cmd and python3.12. */
function nameOf(program: string): string {
  return basename(program).toLowerCase().replace(/\..*/s, "");
}

export function kindOf(program: string): EditorKind | undefined {
  return EDITORS.get(nameOf(program));
}

export function runsFiles(program: string): boolean {
  return RUNNERS.test(nameOf(program));
}
