import { useVirtualizer, type Virtualizer } from "@tanstack/react-virtual";
import { type CSSProperties, type RefObject, useRef } from "react";

interface VirtualRows {
  scroller: RefObject<HTMLDivElement | null>;
  list: Virtualizer<HTMLDivElement, Element>;
  /** The indexes of the rows near the view. */
  drawn: number[];
  /** For the rows' parent: it takes the room of those that are not drawn. */
  space: CSSProperties;
}

export function useVirtualRows(count: number, rowPx: number, overscan = 10): VirtualRows {
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({ count, overscan, getScrollElement: () => scroller.current, estimateSize: () => rowPx });
  const items = list.getVirtualItems();
  const space = { height: list.getTotalSize(), paddingTop: items[0]?.start };
  return { scroller, list, drawn: items.map(({ index }) => index), space };
}
