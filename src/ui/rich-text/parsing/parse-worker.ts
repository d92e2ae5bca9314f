import { type Job, runJob } from "./jobs.ts";

self.onmessage = ({ data }: MessageEvent<Job>): void => self.postMessage(runJob(data));
