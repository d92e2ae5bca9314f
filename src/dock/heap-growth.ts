import { setFlagsFromString } from "node:v8";

const HEAP_GROWTH_PERCENT = 50;

/**
 * After one slow collection V8 may let the heap grow fourfold before the next, and a flood then adds 80 MB of garbage.
 * Call this once the modules are loaded: a changed flag makes Node compile its own ones anew.
 */
export function limitHeapGrowth(): void {
  setFlagsFromString(`--heap-growing-percent=${HEAP_GROWTH_PERCENT}`);
}
