import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { play } from '../harness/village.js';
import { startVillage } from '../harness/world-in-node.js';
import { follow, moves } from '../harness/world-model.js';

const seed = Number(process.env.SEED ?? 1);
const runs = Number(process.env.RUNS ?? 1);

test('after random play, a replace load gives the world that was saved', async () => {
  const village = await startVillage();
  const property = fc.asyncProperty(moves(0), (played) => {
    village.newGame();
    return follow((...args) => play(village, ...args), played);
  });
  await fc.assert(property, { seed, numRuns: 40 * runs });
});

test('after random play, a load into a fresh instance gives the world that was saved', async () => {
  const property = fc.asyncProperty(moves(2), async (played) => {
    let village = await startVillage();
    async function restart() {
      const old = village.saves;
      village = await startVillage();
      for (const { slot } of await old.list()) await village.saves.import(slot, await old.exportBytes(slot));
      await old.close();
    }
    await follow((name, ...args) => (name === 'restart' ? restart() : play(village, name, ...args)), played);
    await village.saves.close();
  });
  await fc.assert(property, { seed, numRuns: 15 * runs });
});

const orders = (items) =>
  items.length < 2
    ? [items]
    : items.flatMap((item) => orders(items.filter((i) => i !== item)).map((o) => [item, ...o]));

test('all 720 orders of registering the built-ins give the same result', async () => {
  const village = await startVillage();
  const { saves } = village;
  Object.assign(village.add('hero'), { x: 5, statuses: [{ id: 'poison', remaining: 20 }] });
  village.add('pot');
  village.add('bat', 'bat').health.current = 3;
  village.add('smith').wallet.gold = 40;
  const job = (id, owner, recipe) => ({ id, owner, recipe, finishesAt: 2000, paid: { currency: { gold: 7 } } });
  village.jobs = [job('1', 'hero', 'axe'), job('2', 'bat', 'gone'), job('3', 'smith', 'axe')];
  village.destroy('pot');
  village.unload('smith');
  await saves.save('main');
  village.now = 3000;

  const all = orders(village.builtIns);
  assert.equal(all.length, 720);
  let first;
  for (const order of all) {
    village.newGame();
    for (const { key } of order) saves.unregister(key);
    saves.register(...order);
    village.add('hero');
    village.add('pot');
    const report = await saves.load('main');
    village.add('smith');
    const result = { ...village.view(), messages: report.messages.map((message) => message.text).sort() };
    first ??= result;
    assert.deepEqual(result, first, order.map(({ key }) => key).join());
  }
  const [bat, hero, smith] = first.live.map(({ state }) => state);
  assert.deepEqual([first.live.length, first.jobs], [3, []]);
  assert.deepEqual([bat.health.current, bat.wallet.gold, hero.x, hero.statuses[0].remaining], [3, 8, 5, 20]);
  assert.deepEqual([hero.inventory[1].item, smith.inventory[1].item, smith.wallet.gold], ['axe', 'axe', 40]);
});
