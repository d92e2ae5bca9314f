// Run by the watchdog after the host's death, with the sessions that were left.
import { finishSession, type SessionToEnd } from "./end-session.ts";

const sessions: SessionToEnd[] = JSON.parse(process.argv[2] ?? "[]");
await Promise.all(sessions.map((toEnd) => finishSession(toEnd)));
