import { mediansOf, type Row, ratio, repeat } from "./measure.ts";
import { formatFigure } from "./table.ts";

export const SCALE = 10;
/** Resident memory moves by this much with garbage collection alone, so less growth than this cannot be seen. */
const MEMORY_RESOLUTION_MB = 5;

/** The median costs of both sizes. They take turns, so that a change in the machine's speed falls on both. */
export async function costsOf<Name extends string, Size>(
  runs: number,
  sizes: { small: Size; large: Size },
  take: (size: Size) => Promise<Record<Name, number>>,
): Promise<Record<"small" | "large", Record<Name, number>>> {
  const pairs = await repeat(runs, async () => ({ small: await take(sizes.small), large: await take(sizes.large) }));
  return { small: mediansOf(pairs.map(({ small }) => small)), large: mediansOf(pairs.map(({ large }) => large)) };
}

/** Holds if ten times the work costs at most `factor` times as much. */
export function scalingRow(label: string, unit: "ms" | "MB", small: number, large: number, factor = SCALE): Row {
  const reference = unit === "MB" ? Math.max(small, MEMORY_RESOLUTION_MB) : small;
  const target = ratio(large, "≤", factor, reference, `${formatFigure(reference, unit)} at a tenth of the size`);
  return { label, unit, figures: { Tandem: large }, targets: [target] };
}
