// The quick answer to "will JSON.stringify write this without loss?". A no may be wrong; the encoder then finds out.

/** Ordinary data is shallower. Stopping here keeps a cycle from costing much. */
export const SHALLOW = 16;
/** More objects than any save within the size limit has. Shared references can make a small value this large. */
export const MAX_OBJECTS = 2 ** 25;

let budget = 0;

export function isPlainData(value: unknown): boolean {
  budget = MAX_OBJECTS;
  return typeof value === 'object' ? value === null || walk(value, 1) : isJsonPrimitive(value);
}

export function isJsonPrimitive(value: unknown): boolean {
  // `value - value` is 0 for finite numbers only, and `1 / value` tells 0 from -0.
  if (typeof value === 'number') return value - value === 0 && (value !== 0 || 1 / value > 0);
  return typeof value === 'string' || typeof value === 'boolean';
}

// One small function with no allocation: this is half of what a capture costs beyond JSON.stringify.
function walk(value: object, depth: number): boolean {
  if (depth > SHALLOW || --budget < 0) return false;
  const prototype = Object.getPrototypeOf(value);
  if (prototype === Object.prototype) {
    for (const key in value) {
      const item = (value as Record<string, unknown>)[key];
      if (key === '$' || !(typeof item === 'object' ? item === null || walk(item, depth + 1) : isJsonPrimitive(item)))
        return false;
    }
  } else if (prototype === Array.prototype && Array.isArray(value)) {
    for (let i = 0; i < value.length; i++) {
      const item = value[i];
      if (!(typeof item === 'object' ? item === null || walk(item, depth + 1) : isJsonPrimitive(item))) return false;
    }
    // It has no holes, so any more values are named properties. Object.keys would make a string of every index.
    if (Object.values(value).length !== value.length) return false;
  } else {
    return false;
  }
  return (value as { toJSON?: unknown }).toJSON === undefined && Object.getOwnPropertySymbols(value).length === 0;
}
