// This file is as deep in `src/` as the joined host is in `dist/`, so a path from it holds in both.
const beside = (path: string): URL => new URL(`../${path}`, import.meta.url);
const built = (path: string): URL => new URL(`../../dist/${path}`, import.meta.url);

export const MANIFEST = built("../package.json");

/** The folder of the shells' integration scripts. */
export const SHELL_SCRIPTS = beside("terminal/integration/scripts");

/** tree-sitter-bash, as WebAssembly. */
export const BASH_GRAMMAR = built("grammar/tree-sitter-bash.wasm");

export const ICON_SVG = built("ui/icon.svg");
/** The same, 256 pixels wide. */
export const ICON_PNG = built("ui/icon.png");

// Programs of Tandem's that run in a process or thread of their own. They are under `dist/` also when the source is
// run directly, as in the tests.
export const CLI_PROGRAM = built("cli.js");
export const SWEEP_PROGRAM = built("terminal/sweep.js");
export const ACTOR_PROGRAM = built("doctor/actor.js");
export const ENTER_PROGRAM = built("sandbox/enter.js");
export const MOUNT_PROGRAM = built("sandbox/late-mounter.js");
export const GRAFT_PROGRAM = built("sandbox/grafter.js");
export const LAYER_KEEPER_PROGRAM = built("sandbox/layer-keeper.js");
export const REACH_PROGRAM = built("sandbox/reach.js");
export const PROCESS_COMMANDS_PROGRAM = built("sandbox/process-commands.js");
export const SURVEY_PROGRAM = built("sandbox/survey-worker.js");
