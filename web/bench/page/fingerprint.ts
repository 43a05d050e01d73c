// A hash of a whole value. Unlike a copy to compare with, it leaves no garbage for a measured task to collect.

/** V8 keeps integers of this size off the heap. */
const smallInteger = 2 ** 30 - 1;

const double = new Float64Array(1);
const halves = new Int32Array(double.buffer);

function mix(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, 0x85ebca6b);
  return ((product ^ (product >>> 15)) + 0x165667b1) & smallInteger;
}

function hashText(seed: number, text: string): number {
  let hash = seed;
  for (let i = 0; i < text.length; i++) hash = mix(hash, text.charCodeAt(i));
  return hash;
}

/** The order of an object's keys does not count. Its class counts if `classes` is set. */
export function fingerprint(value: unknown, classes: boolean): number {
  if (typeof value === 'number') {
    // JSON has no negative zero.
    double[0] = value + 0;
    return mix(mix(1, halves[0] as number), halves[1] as number);
  }
  if (typeof value === 'string') return hashText(2, value);
  if (typeof value !== 'object' || value === null) return hashText(3, String(value));

  if (Symbol.iterator in value) {
    let hash = hashText(4, value.constructor.name);
    for (const entry of value as Iterable<unknown>) hash = mix(hash, fingerprint(entry, classes));
    return hash;
  }
  const prototype = Object.getPrototypeOf(value);
  let sum = classes && prototype !== Object.prototype ? hashText(5, prototype?.constructor.name ?? '') : 6;
  for (const key in value) {
    sum = (sum + mix(hashText(7, key), fingerprint((value as Record<string, unknown>)[key], classes))) & smallInteger;
  }
  return sum;
}
