// Writes a decoded value into the game's own containers, so that references to them stay good.

import type { Mode } from '../api/participants.js';
import { define, isPlain } from './tags.js';

type Node = Record<string, unknown>;

/** The kind of container that a value is, if it is one that can be refilled. */
export function shapeOf(value: unknown): 'object' | 'array' | 'map' | 'set' | undefined {
  if (typeof value !== 'object' || value === null) return undefined;
  if (isPlain(value)) return 'object';
  const prototype = Object.getPrototypeOf(value);
  if (Array.isArray(value)) return Array.isArray(prototype) ? 'array' : undefined;
  return prototype === Map.prototype ? 'map' : prototype === Set.prototype ? 'set' : undefined;
}

/**
 * Makes `live` hold `saved`, and returns whichever of the two should stand in its place. Plain objects are merged at
 * every depth. Arrays, Maps, Sets and typed arrays of the right length keep their identity and take the saved
 * contents.
 */
export function assign(live: unknown, saved: unknown, mode: Mode, root = true): unknown {
  return new Assignment(mode).into(live, saved, root);
}

/** Several assignments whose targets may share objects. */
export class Assignment {
  /** One default may stand in two places, such as a shared EMPTY. It can take the contents of only the first. */
  readonly #filled = new Set<unknown>();

  constructor(readonly mode: Mode) {}

  /** A `root` is filled or fails. Any other container that cannot be filled gives way to the saved one. */
  into(live: unknown, saved: unknown, root = false): unknown {
    if (ArrayBuffer.isView(saved)) return this.#view(live, saved);
    const shape = shapeOf(saved);
    if (!shape || shape !== shapeOf(live)) return saved;
    const changed = !root && Object.getPrototypeOf(live) !== Object.getPrototypeOf(saved);
    if (changed || this.#filled.has(live) || (!root && !Object.isExtensible(live))) {
      if (this.mode === 'merge') addDefaults(saved, live, new Set());
      return saved;
    }
    this.#filled.add(live);
    if (shape === 'object') this.#fields(live as Node, saved as Node);
    else refill(live, saved);
    return live;
  }

  /** An engine may hold the same buffer, as a tile map or an ECS does. */
  #view(live: unknown, saved: ArrayBufferView): unknown {
    const alike =
      ArrayBuffer.isView(live) && live.constructor === saved.constructor && live.byteLength === saved.byteLength;
    if (!alike || this.#filled.has(live)) return saved;
    this.#filled.add(live);
    new Uint8Array(live.buffer, live.byteOffset).set(new Uint8Array(saved.buffer, saved.byteOffset, saved.byteLength));
    return live;
  }

  #fields(live: Node, saved: Node): void {
    if (this.mode === 'replace') for (const key of Object.keys(live)) if (!Object.hasOwn(saved, key)) delete live[key];
    for (const key of Object.keys(saved)) {
      let value = saved[key];
      const own = Object.hasOwn(live, key);
      if (own && typeof value === 'object') value = this.into(live[key], value);
      put(live, key, value, own);
    }
  }
}

function put(live: Node, key: string, value: unknown, own: boolean): void {
  // Plain assignment is what a reactive proxy can see, but it would run an inherited setter.
  if (!own && key in Object.prototype) define(live, key, value);
  else if (!Reflect.set(live, key, value) && !Object.getOwnPropertyDescriptor(live, key)?.get) {
    // A getter with no setter computes its value from the rest, so there is nothing to restore.
    if (!own || !Object.is(live[key], value)) throw new TypeError(`the property ${JSON.stringify(key)} is read-only`);
  }
}

function refill(live: unknown, saved: unknown): void {
  if (Array.isArray(live)) {
    const items = saved as unknown[];
    live.length = 0;
    if (Object.values(items).length === items.length && !items.includes(undefined)) {
      for (const item of items) live.push(item);
      return;
    }
    for (const key of Object.keys(items)) define(live, key, (items as unknown as Node)[key]);
    live.length = items.length;
  } else if (live instanceof Map) {
    live.clear();
    for (const [key, value] of saved as Map<unknown, unknown>) live.set(key, value);
  } else if (live instanceof Set) {
    live.clear();
    for (const value of saved as Set<unknown>) live.add(value);
  }
}

/** Merges the other way: gives `saved` the fields that only `live` has. */
function addDefaults(saved: unknown, live: unknown, seen: Set<unknown>): void {
  if (!isPlain(saved) || !isPlain(live) || seen.has(saved)) return;
  seen.add(saved);
  for (const key of Object.keys(live)) {
    if (Object.hasOwn(saved, key)) addDefaults(saved[key], live[key], seen);
    else define(saved, key, live[key]);
  }
}

/**
 * Like `assign`, for a value with shared references. There the saved identities are the ones that matter, so only
 * the root is kept, and references to the saved root are pointed at it.
 */
export function assignGraph(live: object, saved: object, mode: Mode): void {
  if (mode === 'merge') addDefaults(saved, live, new Set());
  const swap = (value: unknown) => (value === saved ? live : value);
  const nodes = new Set<unknown>([saved]);
  for (const node of nodes) {
    if (node === live || typeof node !== 'object' || node === null || ArrayBuffer.isView(node)) continue;
    if (node instanceof Map)
      refill(
        node,
        [...node].map((entry) => entry.map(swap)),
      );
    if (node instanceof Set) refill(node, [...node].map(swap));
    if (node instanceof Map || node instanceof Set)
      for (const entry of node.entries()) nodes.add(entry[0]).add(entry[1]);
    for (const [key, value] of Object.entries(node)) {
      if (value === saved) define(node, key, live);
      else nodes.add(value);
    }
  }
  if (!isPlain(live)) {
    refill(live, saved);
    return;
  }
  for (const key of Object.keys(live)) if (!Object.hasOwn(saved, key)) delete live[key];
  for (const [key, value] of Object.entries(saved)) put(live, key, value, Object.hasOwn(live, key));
}
