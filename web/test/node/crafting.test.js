import assert from 'node:assert/strict';
import { test } from 'node:test';
import { crafting, currency, inventory } from '../../../dist/savestone.js';
import { loadEdited, moveSave, named, start, statusOf, stored } from '../harness/world-in-node.js';

const axe = { item: 'axe', count: 1 };
const ore = (count) => ({ item: 'ore', count });
const job = (changes) => ({
  ...{ id: 'j', owner: 'hero', recipe: 'axe', finishesAt: 2000, paid: { items: [ore(2)], currency: { gold: 7 } } },
  ...changes,
});

/** A game with crafting registered first. */
async function forge({ now = 1000, jobs = [], stores = [inventory(), currency()], ...options } = {}) {
  const game = {
    now,
    jobs,
    hero: { inventory: [ore(1)], wallet: { gold: 3 } },
    recipes: { axe: { id: 'axe', outputs: [axe] } },
  };
  const setJobs = (list) => void Object.assign(game, { jobs: list });
  const crafts = crafting({ jobs: () => game.jobs, setJobs, recipe: (id) => game.recipes[id], now: () => game.now });
  game.saves = await start([crafts, ...stores], { hero: game.hero }, options);
  return game;
}

async function reopen(jobs, later, change = () => {}) {
  const [before, game] = [await forge({ jobs }), await forge(later)];
  change(game);
  return { ...game, report: await moveSave(before.saves, game.saves), jobs: game.jobs, game };
}

const untouched = { inventory: [ore(1)], wallet: { gold: 3 } };
const delivered = { inventory: [ore(1), axe], wallet: { gold: 3 } };
const refunded = { inventory: [ore(3)], wallet: { gold: 10 } };

test('the saved jobs replace the list, in merge too', async () => {
  const { report, jobs, hero } = await reopen([job({ station: 4 })], { jobs: [job({ id: 'later' })] });
  assert.deepEqual([report.status, jobs, hero], ['ok', [job({ station: 4 })], untouched]);
  assert.deepEqual((await reopen([], { jobs: [job()] })).jobs, []);
});

test('an offline craft is delivered although crafting was registered first, and whatever the phases', async () => {
  for (const placement of [{}, { phase: 'final', priority: 5000 }]) {
    const { report, jobs, hero } = await reopen([job()], { now: 2000, stores: [inventory(placement), currency()] });
    assert.deepEqual([report.status, named(report, 'craft-delivered'), jobs, hero], ['ok', ['hero'], [], delivered]);
  }
});

test('an output that cannot be delivered refunds the cost', async () => {
  const oneSlot = inventory({
    set: (owner, stacks) => stacks.length < 2 && void Object.assign(owner, { inventory: stacks }),
  });
  const noAxes = inventory({ resolve: (item) => (item === 'axe' ? undefined : item) });
  for (const store of [oneSlot, noAxes]) {
    const { report, jobs, hero } = await reopen([job()], { now: 3000, stores: [store, currency()] });
    assert.deepEqual([named(report, 'craft-refunded'), jobs, hero], [['hero'], [], refunded]);
  }
});

test('a callback that throws during a delivery makes the load partial, and the cost is refunded', async () => {
  const resolve = (item) => (item === 'axe' ? assert.fail('broken') : item);
  const { report, hero } = await reopen([job()], { now: 3000, stores: [inventory({ resolve }), currency()] });
  assert.deepEqual([report.status, named(report, 'owner-refused'), hero], ['partial', ['hero'], refunded]);
});

test('a finished job that can be neither delivered nor refunded stays in the list', async () => {
  const game = await forge({ now: 3000, stores: [inventory({ set: () => false }), currency({ set: () => false })] });
  const report = await loadEdited(game.saves, { crafting: { jobs: [job()] } });
  assert.deepEqual([named(report, 'craft-kept'), game.jobs, game.hero], [['hero'], [job()], untouched]);
});

test('loading a save twice leaves what loading it once does', async () => {
  const jobs = [job(), job(), job({ recipe: 'gone', paid: { currency: { gems: 2n } } })];
  const full = { inventory: [{ id: 'hero', state: [ore(1)] }], currency: [{ id: 'hero', state: { gold: 3 } }] };
  for (const sections of [full, {}]) {
    for (const mode of ['merge', 'replace']) {
      const game = await forge({ now: 3000 });
      for (let i = 0; i < 3; i++) {
        await loadEdited(game.saves, { ...sections, crafting: { jobs } }, { mode });
        assert.deepEqual(game.hero, { inventory: [ore(1), { ...axe, count: 2 }], wallet: { gold: 3, gems: 2n } });
      }
    }
  }
});

test('loading a save twice leaves what loading it once does, though the owner was unloaded in between', async () => {
  const jobs = [job(), job({ recipe: 'gone', paid: { currency: { gems: 2 } } })];
  const game = await forge({ now: 3000 });
  const reports = [];
  game.saves.on('deferred', (report) => reports.push(report));
  for (let i = 0; i < 3; i++) {
    game.saves.world.unload('hero');
    await loadEdited(game.saves, { currency: [{ id: 'hero', state: { gold: 3 } }], crafting: { jobs } });
    const hero = {};
    game.saves.world.add('hero', hero);
    assert.deepEqual(hero, { ...delivered, wallet: { gold: 3, gems: 2 } });
    assert.deepEqual(named(reports[i], 'craft-unresolved'), ['hero']);
  }
});

test('a clock that went backwards finishes nothing', async () => {
  const [before, game] = [await forge({ now: 5000, jobs: [job()] }), await forge({ now: 3000 })];
  assert.equal((await moveSave(before.saves, game.saves)).status, 'ok');
  assert.deepEqual([game.jobs, game.hero], [[job()], untouched]);
});

test('a job follows its recipe through a rename', async () => {
  const rename = (game) => Object.assign(game.recipes.axe, { id: 'hatchet' });
  const { report, jobs } = await reopen([job()], {}, rename);
  assert.deepEqual([report.status, jobs], ['ok', [job({ recipe: 'hatchet' })]]);
});

test('a job whose recipe or owner has gone is reported, and refunded where the owner exists', async () => {
  const { report, jobs, hero } = await reopen([job({ recipe: 'old' }), job({ owner: 'ghost' }), job()]);
  assert.deepEqual([named(report, 'craft-unresolved'), jobs, hero], [['hero', 'ghost'], [job()], refunded]);
  assert.equal(statusOf(report, 'crafting'), 'partiallyApplied');
});

test('if no job would land and there is none to clear, the section is unapplied and nothing is refunded', async () => {
  const idle = await reopen([job({ recipe: 'old' })]);
  assert.deepEqual([statusOf(idle.report, 'crafting'), idle.hero], ['unapplied', untouched]);
  const busy = await reopen([job({ recipe: 'old' })], { jobs: [job()] });
  assert.deepEqual([statusOf(busy.report, 'crafting'), busy.jobs, busy.hero], ['partiallyApplied', [], refunded]);
});

test('the cost of a job that could not run is still to be had after the next save', async () => {
  const { game } = await reopen([job({ recipe: 'old' })]);
  assert.deepEqual((await game.saves.save('main')).displaced.length, 1);
  game.recipes.old = game.recipes.axe;
  const [{ id }] = await game.saves.displaced('main');
  await game.saves.restoreDisplaced('main', id);
  assert.deepEqual(game.jobs, [job()]);
});

test('edited jobs are reported by owner, and an edited cost is never paid out', async () => {
  const game = await forge();
  const costs = [{ items: [ore(-2)] }, { currency: { gold: -7 } }, { items: 'ore' }, 7].map((paid) => job({ paid }));
  const fields = [{ finishesAt: '0' }, { finishesAt: Number.NaN }, { id: ' ' }, { recipe: 3 }];
  const jobs = [...costs, ...fields.map((field) => job({ ...field, paid: {} })), job()];
  const report = await loadEdited(game.saves, { crafting: { jobs } });
  assert.deepEqual(
    [named(report, 'craft-unresolved'), game.jobs, game.hero],
    [Array(8).fill('hero'), [job()], untouched],
  );
  for (const section of [[job()], { jobs: {} }, { jobs: [], waiting: 1 }, null]) {
    assert.equal(statusOf(await loadEdited(game.saves, { crafting: section }), 'crafting'), 'unapplied');
  }
  assert.deepEqual(game.jobs, [job()]);
});

test('an invalid job is not captured', async () => {
  const game = await forge({ jobs: [job({ finishesAt: Number.NaN }), job()] });
  assert.deepEqual(named(await game.saves.save('main'), 'invalid-state'), ['hero']);
  assert.deepEqual((await stored(game.saves)).crafting, { jobs: [job()] });
});

test("an unloaded owner's jobs wait with it through saves, and finish when it is back", async () => {
  const before = await forge({ jobs: [job(), job({ id: 'long', finishesAt: 9000 })] });
  before.saves.world.unload('hero');
  assert.deepEqual(before.jobs, []);
  const game = await forge({ now: 3000 });
  game.saves.world.remove('hero');
  assert.deepEqual((await moveSave(before.saves, game.saves)).deferred, ['hero']);
  await moveSave(game.saves, game.saves);
  const hero = {};
  game.saves.world.add('hero', hero);
  assert.deepEqual([game.jobs, hero], [[job({ id: 'long', finishesAt: 9000 })], delivered]);
});

test("a deferred owner's jobs wait with it", async () => {
  const { report, jobs, game } = await reopen([job({ owner: 'smith' })], { defer: (id) => id === 'smith' });
  assert.deepEqual([report.status, report.deferred, jobs], ['ok', ['smith'], []]);
  game.saves.world.add('smith', {});
  assert.deepEqual(game.jobs, [job({ owner: 'smith' })]);
});

test("with no inventory built-in, outputs go into the owner's inventory property", async () => {
  const game = await forge({ now: 3000, stores: [] });
  await loadEdited(game.saves, { crafting: { jobs: [job()] } });
  assert.deepEqual(game.hero, delivered);
});
