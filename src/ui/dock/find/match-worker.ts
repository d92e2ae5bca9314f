import type { MatchRequest, Place } from "./finder.ts";
import { matchesIn } from "./pattern.ts";

self.onmessage = ({ data: { pattern, texts, limit } }: MessageEvent<MatchRequest>): void => {
  const places: Place[] = [];
  for (const [line, text] of texts.entries()) {
    if (places.length >= limit) break;
    for (const match of matchesIn(text, pattern)) places.push({ line, ...match });
  }
  self.postMessage(places);
};
