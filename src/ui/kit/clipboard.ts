import { tell } from "./toast.tsx";

/** Resolves to whether it worked. If not, the person has been told. */
export async function copyText(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    tell("The browser does not allow Tandem to copy.");
    return false;
  }
}
