import type { MatchRequest, Place } from "./finder.ts";

self.onmessage = ({ data: { pattern, texts, limit } }: MessageEvent<MatchRequest>): void => {
  const places: Place[] = [];
  for (const [line, text] of texts.entries()) {
    if (places.length >= limit) break;
    for (const { index, 0: found } of text.matchAll(pattern)) {
      if (found) places.push({ line, offset: index, length: found.length });
    }
  }
  self.postMessage(places);
};
