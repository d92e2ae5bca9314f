export const OPENING_TAG = /^<untrusted-\w+-text(?:-\d+)?>\n/m;

/** Marks terminal or file text as data for a model. The tag is one that the text does not contain, so the text cannot close it. */
export function untrusted(text: string, source: "terminal" | "file" = "terminal"): string {
  let tag = `untrusted-${source}-text`;
  for (let suffix = 2; text.includes(tag); suffix++) tag = `untrusted-${source}-text-${suffix}`;
  return `<${tag}>\n${text}\n</${tag}>`;
}
