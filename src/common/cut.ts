/** Whether `index` falls between the halves of a surrogate pair. */
export function splitsCharacter(text: string, index: number): boolean {
  return (text.charCodeAt(index) & 0xfc00) === 0xdc00;
}

/** The start of the text, in whole characters: some providers refuse a conversation that holds half of one. */
export function cut(text: string, maxLength: number): string {
  return text.slice(0, splitsCharacter(text, maxLength) ? maxLength - 1 : maxLength);
}
