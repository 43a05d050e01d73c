// Reads the size of a Savestone slot from its database, as docs/format.md lays it out.

import { createStore, entries } from 'idb-keyval';
import type { Stored } from '../results.js';

/** The key prefixes of the bodies that a manifest names. */
function bodiesOf(manifest: Uint8Array, slot: string): string[] {
  let offset = 1;
  const varint = () => {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = manifest[offset++] ?? 0;
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  };
  const skip = (count: number) => Array.from({ length: count }, varint);
  skip(3); // The placement's length, the revision and the time.
  skip(2 * varint()); // The pins.
  return Array.from({ length: varint() }, () => `${slot}/b/${varint()}-${varint()}/`);
}

export async function storedGeneration(game: string, slot: string, revision: number): Promise<Stored> {
  const records = await entries<string, Uint8Array>(createStore(`savestone:${game}`, 'records'));
  const bytesUnder = (prefix: string) => {
    const parts = records.filter(([key]) => key.startsWith(prefix));
    if (parts.length === 0) throw new Error(`The database has no record under ${prefix}`);
    return parts.reduce((sum, [, part]) => sum + part.length, 0);
  };
  const prefix = `${slot}/g/${revision}/`;
  const manifest = records.find(([key]) => key === `${prefix}0`)?.[1];
  if (!manifest) throw new Error(`The database has no manifest for revision ${revision}`);
  return {
    generation: [prefix, ...bodiesOf(manifest, slot)].reduce((sum, part) => sum + bytesUnder(part), 0),
    total: bytesUnder(`${slot}/`),
  };
}
