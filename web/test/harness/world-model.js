// Random play, checked after every move against a model that knows nothing of sections.

import assert from 'node:assert/strict';
import fc from 'fast-check';
import { newborn } from './village.js';

const placed = ['hero', 'chest', 'pot', 'dür "1"'];
const ids = [...placed, 'a', 'b', 'c'];

const record = (fields, requiredKeys) => fc.record(fields, { requiredKeys, noNullPrototype: true });
const stack = record({ item: fc.constantFrom('ore', 'axe'), count: fc.integer({ min: 1, max: 9 }), data: fc.nat() }, [
  'item',
  'count',
]);
const state = record({
  x: fc.integer(),
  speed: fc.nat(9),
  health: record(
    { max: fc.constant(50), current: fc.nat(50), dead: fc.boolean(), extra: record({ shield: fc.nat(9) }) },
    ['max', 'current', 'dead'],
  ),
  wallet: record({ gold: fc.nat(), gems: fc.nat(2) }, ['gold']),
  inventory: fc.array(fc.option(stack), { maxLength: 3 }),
  statuses: fc.array(record({ id: fc.constantFrom('poison', 'haste'), remaining: fc.nat(99) }), { maxLength: 3 }),
});

const id = fc.constantFrom(...ids);
const slot = fc.constantFrom('one', 'two');
const move = (weight, name, ...parts) => ({ weight, arbitrary: fc.tuple(fc.constant(name), ...parts) });

/** `restarts` weighs loads into a fresh start against the other moves. */
export const moves = (restarts) =>
  fc.array(
    fc.oneof(
      move(8, 'add', id, fc.constantFrom('bat', 'rat')),
      move(8, 'change', id, state),
      move(3, 'craft', id),
      move(3, 'destroy', id),
      move(5, 'unload', id),
      move(4, 'save', slot),
      move(4, 'load', slot, fc.boolean()),
      move(restarts, 'restart', slot, fc.subarray(placed)),
    ),
    { minLength: 10, maxLength: 60, size: 'max' },
  );

class Model {
  /** By id: `{ type, live, state, jobs }`. A placed owner that is not here has been destroyed. */
  owners = new Map();
  slots = new Map();
  crafts = 0;

  /** `game(method, ...args)` calls the game: see `play` in village.js. */
  constructor(game) {
    this.game = game;
  }

  async begin() {
    for (const id of placed) {
      this.owners.set(id, { type: undefined, live: true, state: newborn(), jobs: [] });
      await this.game('add', id);
    }
  }

  async add(id, spawnAs) {
    const known = this.owners.get(id);
    if (known?.live) return;
    const type = placed.includes(id) ? undefined : (known?.type ?? spawnAs);
    if (known) known.live = true;
    else if (type) this.owners.set(id, { type, live: true, state: newborn(), jobs: [] });
    await this.game('add', id, type);
  }

  async change(id, state) {
    if (!this.owners.get(id)?.live) return;
    this.owners.get(id).state = state;
    await this.game('change', id, state);
  }

  async craft(owner) {
    if (!this.owners.get(owner)?.live) return;
    const job = { id: `job ${this.crafts++}`, owner, recipe: 'axe', finishesAt: 9000, paid: { currency: { gold: 2 } } };
    this.owners.get(owner).jobs.push(job);
    await this.game('craft', job);
  }

  async destroy(id) {
    this.owners.delete(id);
    await this.game('destroy', id);
  }

  async unload(id) {
    if (this.owners.has(id)) this.owners.get(id).live = false;
    await this.game('unload', id);
  }

  async save(slot) {
    this.slots.set(slot, structuredClone(this.owners));
    assert.deepEqual(await this.game('save', slot), []);
  }

  /** A load spawns what was there to be seen. It neither places an owner nor unloads one. */
  async load(slot, atomic, mode = 'replace', present = (id) => this.owners.get(id)?.live ?? false) {
    if (!this.slots.has(slot)) return;
    const saved = structuredClone(this.slots.get(slot));
    for (const [id, owner] of saved) owner.live = present(id) || (owner.live && owner.type !== undefined);
    this.owners = saved;
    assert.deepEqual(await this.game('load', slot, { mode, atomic }), []);
  }

  /** The new start places what the saved level had, and perhaps owners that were unloaded or destroyed. */
  async restart(slot, more) {
    if (!this.slots.has(slot)) return;
    const level = placed.filter((id) => this.slots.get(slot).get(id)?.live || more.includes(id));
    await this.game('restart');
    for (const id of level) await this.game('add', id);
    await this.load(slot, false, 'merge', (id) => level.includes(id));
  }

  async check() {
    const byId = (a, b) => (a.id < b.id ? -1 : 1);
    const all = Array.from(this.owners, ([id, owner]) => ({ id, ...owner })).sort(byId);
    const live = all.filter((owner) => owner.live);
    const expected = {
      live: live.map(({ id, type, state }) => ({ id, type, state })),
      waiting: all.filter((owner) => !owner.live).map(({ id, type }) => ({ id, type })),
      jobs: live.flatMap((owner) => owner.jobs).sort(byId),
    };
    assert.deepEqual(JSON.parse(await this.game('view')), JSON.parse(JSON.stringify(expected)));
  }
}

/** Plays the moves, and then adds every owner, which shows what was waiting and what has a tombstone. */
export async function follow(game, played) {
  const model = new Model(game);
  await model.begin();
  for (const [name, ...args] of [...played, ...ids.map((id) => ['add', id, 'bat'])]) {
    await model[name](...args);
    await model.check();
  }
}
