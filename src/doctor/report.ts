import type { Finding } from "./finding.ts";

const MARKS = { ok: "ok   ", note: "note ", fault: "FAULT" };

export interface Section {
  title: string;
  findings(): Promise<Finding[]>;
}

export function abortedBy(quit: Promise<unknown>): AbortSignal {
  const interruption = new AbortController();
  void quit.then(() => interruption.abort());
  return interruption.signal;
}

function format(finding: Finding): string {
  const line = `  ${MARKS[finding.level]} ${finding.text}`;
  return finding.level === "ok" ? line : `${line}\n        → ${finding.remedy}`;
}

/** Prints each section once it is known. Resolves to whether the report is complete and free of faults. */
export async function printReport(sections: Section[], signal: AbortSignal): Promise<boolean> {
  let faults = 0;
  for (const section of sections) {
    console.log(`\n${section.title}`);
    const findings = await section.findings();
    if (signal.aborted) return false;
    for (const finding of findings) console.log(format(finding));
    faults += findings.filter(({ level }) => level === "fault").length;
  }
  console.log(`\n${faults === 0 ? "No faults" : faults === 1 ? "1 fault" : `${faults} faults`}.`);
  return faults === 0;
}
