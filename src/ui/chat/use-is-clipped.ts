import { type RefObject, useLayoutEffect, useState } from "react";

/** Whether the element is too narrow for this text of its own. With no text, nothing is measured. */
export function useIsClipped(element: RefObject<HTMLElement | null>, text: string): boolean {
  const [isClipped, setIsClipped] = useState(false);
  useLayoutEffect(() => {
    const { current } = element;
    if (!current || !text) return;
    const measure = (): void => setIsClipped(current.scrollWidth > current.clientWidth);
    measure();
    const observer = new ResizeObserver(measure);
    observer.observe(current);
    return () => observer.disconnect();
  }, [element, text]);
  return isClipped && text !== "";
}
