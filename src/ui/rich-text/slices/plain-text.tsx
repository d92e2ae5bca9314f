import { memo, type ReactNode, useMemo } from "react";
import { Slice, type SlicePlace } from "./slice.tsx";
import { piecesOf } from "./text-pieces.ts";

const Piece = memo(function Piece({ text, ...place }: SlicePlace & { text: string }): ReactNode {
  return <Slice {...place} as="span" text={text} weight={text.length} draw={() => text} />;
});

/** Text of any length, as it is. */
export function PlainText({ text }: { text: string }): ReactNode {
  const pieces = useMemo(() => piecesOf(text), [text]);
  if (pieces.length === 1) return text;
  return (
    <span className="text-pieces">
      {pieces.map((piece, index) => (
        <Piece key={index} text={piece} index={index} count={pieces.length} />
      ))}
    </span>
  );
}
