/** A pattern sees only this much of a line, so that a long one cannot make it slow. */
const LINE_CHARS = 300;

/** From the surest to the vaguest. A test that passes may well log an exception, so a verdict counts for more. */
const SIGNS: RegExp[][] = [
  [
    // Compilers and linters: gcc, clang, rustc, tsc, mypy, ESLint, Go, the linker.
    /(?:^|: | - )(?:fatal )?error(?:\[\w+\]| [A-Z]+\d+)?: /,
    /^\s+\d+:\d+\s+error\s/,
    /^\S+\.go:\d+:\d+: |: undefined reference to /,
    // Test runners: Vitest, Jest, node --test, TAP, Mocha, pytest, unittest, Go, Cargo.
    /^\s*(?:--- )?FAIL\b/,
    /^\s*(?:not ok \d+(?!.*# TODO)|✖ |\d+ failing$)/,
    /^E {3}|^ERROR: \w+ \(/,
    /^thread '.*panicked at |^panic: /,
  ],
  [
    /^\s*(?:Uncaught |Exception in thread \S+ )?[\w.]*(?:Error|Exception)(?: \[\w+\])?(?::|$)/,
    /^\s*[✗✕×✘] |^\W*(?:ERROR|FATAL|FAILED|fatal)\b/,
    /command not found|: not found$|No such file or directory|Permission denied|Segmentation fault/,
  ],
  [/(?<!\b(?:0|no) )(?<![\w/.-])(?:errors?|fail(?:s|ed|ures?)?|cannot|ERR!)(?![\w/-]|\.\w|:? 0)|\*\*\* /i],
];

/** Whatever words such a line has, it is not why the command failed. */
const HARMLESS = /^\s*(?:[✓✔√>$] |ok \d|PASS\b|# Subtest|npm (?:notice|warn)|warning\b)|\.\.\. ok$|: warning: /i;
const AFTERWORD = /^\s*$|^npm notice/;

export interface Landmark {
  /** The offsets of a line. */
  from: number;
  to: number;
  /** If not, no error was recognised, and it is the last line that says anything. */
  isError: boolean;
}

/** Where to start reading the output of a command that has failed. */
export function findFirstError(output: string): Landmark | undefined {
  let offset = 0;
  const lines = output.split("\n").map((line) => {
    const from = offset;
    offset += line.length + 1;
    return { from, to: offset - 1, start: line.slice(0, LINE_CHARS) };
  });
  const suspects = lines.filter(({ start }) => !HARMLESS.test(start));
  for (const patterns of SIGNS) {
    const line = suspects.find(({ start }) => patterns.some((pattern) => pattern.test(start)));
    if (line) return { from: line.from, to: line.to, isError: true };
  }
  const last = lines.findLast(({ start }) => !AFTERWORD.test(start));
  return last && { from: last.from, to: last.to, isError: false };
}
