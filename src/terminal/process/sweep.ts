// Run by the watchdog after the host's death, with the sessions that were left.
import { type Ending, finishSession } from "./end-session.ts";

const endings: Ending[] = JSON.parse(process.argv[2] ?? "[]");
await Promise.all(endings.map((ending) => finishSession(ending)));
