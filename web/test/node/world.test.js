// Owners, actors, and the order of a load.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { actors, currency, health, state } from '../../../dist/savestone.js';
import {
  loadEdited,
  moveSave,
  named,
  rejection,
  start,
  startVillage,
  statusOf,
  stored,
} from '../harness/world-in-node.js';

const script = (key, restore, more) => ({ key, capture: () => 1, restore, ...more });
const failing = () => assert.fail('broken');

/** Two villages: one with a hero, a smashed pot and a bat, and one just started. */
async function villages(options) {
  const [old, fresh] = [await startVillage(options), await startVillage(options)];
  for (const village of [old, fresh]) for (const id of ['hero', 'pot']) village.add(id);
  old.scene.get('hero').x = 5;
  old.add('bat', 'bat').x = 7;
  old.destroy('pot');
  return { old, fresh, load: (how) => moveSave(old.saves, fresh.saves, how) };
}

test('a blank or repeated id is refused at add, and a save agrees about what is blank', async () => {
  const hero = {};
  const saves = await start([currency()], { hero });
  for (const id of ['', ' \t', '\u0085', '\ufeff', '\u200b', 7, undefined]) {
    assert.throws(() => saves.world.add(id, {}), { code: 'invalid-argument', message: /not blank/ });
    assert.match(String(await loadEdited(saves, { currency: [{ id, state: {} }] })), /no usable id/);
  }
  assert.throws(() => saves.world.add('hero', {}), /"hero" is taken/);
  assert.deepEqual([saves.world.ids(), saves.world.get('hero') === hero], [['hero'], true]);
});

test('any other id survives an unload and a reload', async () => {
  const ids = ['__proto__', '$', 'a"b\\c\n', '\0', '😀', ' padded ', 'é'.repeat(128)];
  const { old, fresh, load } = await villages();
  for (const [i, id] of ids.entries()) {
    old.add(id).x = i;
    old.unload(id);
  }
  await load();
  for (const [i, id] of ids.entries()) assert.equal(fresh.add(id).x, i);
});

test('destroy says whether it knew the id; unload and remove ignore one that is not live', async () => {
  const { world } = await start([], { pot: {}, far: {} });
  world.unload('far', 'far', 'nobody');
  world.remove('nobody', 'far');
  assert.deepEqual(world.waiting(), [{ id: 'far' }]);
  assert.deepEqual(['pot', 'pot', 'far', 'nobody'].map(world.destroy), [true, false, true, false]);
  assert.deepEqual([world.ids(), world.waiting()], [[], []]);
});

test('a load goes through the phases in one task, and its event comes last', async () => {
  const { old, fresh, load } = await villages();
  const seen = [];
  const look = (when) => seen.push([when, fresh.world.ids().join(), fresh.scene.get('bat')?.x]);
  for (const phase of ['final', 'afterProperties', 'afterSpawn', 'beforeActors']) {
    const restore = () => {
      if (look(phase) === 1) queueMicrotask(() => look('next microtask'));
    };
    for (const { saves } of [old, fresh]) saves.register(script(phase, restore, { phase }));
  }
  fresh.saves.on('load', () => look('event'));
  await load();
  assert.deepEqual(seen, [
    ['beforeActors', 'hero,pot', undefined],
    ['afterSpawn', 'hero,pot,bat', 0],
    ...['afterProperties', 'final', 'next microtask', 'event'].map((when) => [when, 'hero,bat', 7]),
  ]);
});

test('a required section that is missing, unknown or refused fails the load before any change', async () => {
  const cases = [
    ['missing-required', undefined, { required: true }],
    ['unknown-required', { required: true }, undefined],
    ['required-failed', {}, { required: true, validate: failing }],
  ];
  for (const [code, then, now] of cases) {
    const { old, fresh, load } = await villages();
    if (then) old.saves.register(script('quests', failing, then));
    if (now) fresh.saves.register(script('quests', failing, now));
    const before = fresh.view();
    fresh.step = (name) => assert.equal(name, 'resolve');
    await rejection(load(), code);
    assert.deepEqual(fresh.view(), before);
  }
});

test('a required failure removes provisional spawns, and leaves later sections unapplied', async () => {
  const { old, fresh, load } = await villages();
  for (const { saves } of [old, fresh]) saves.register(script('quests', failing, { required: true, priority: -1 }));
  const { report, message } = await rejection(load(), 'required-failed');
  assert.deepEqual([[...fresh.scene.keys()], fresh.world.ids(), fresh.scene.get('hero').x], [['hero'], ['hero'], 5]);
  assert.deepEqual([statusOf(report, 'health'), statusOf(report, 'crafting')], ['unapplied', 'unapplied']);
  assert.match(message, /after changing "actors"/);
});

test('merge keeps owners spawned since, and replace despawns them', async () => {
  const { fresh, load } = await villages();
  fresh.add('rat', 'rat');
  fresh.add('new statue');
  await load();
  assert.deepEqual([...fresh.scene.keys()], ['hero', 'rat', 'new statue', 'bat']);
  await load({ mode: 'replace' });
  assert.deepEqual([...fresh.scene.keys()], ['hero', 'new statue', 'bat']);
});

test('replace forgets an unloaded owner that was spawned since, even if the save lacks one of its sections', async () => {
  const { fresh } = await villages();
  fresh.add('rat', 'rat');
  fresh.unload('rat');
  const report = await loadEdited(fresh.saves, { actors: [{ id: 'hero', props: {} }] }, { mode: 'replace' });
  assert.deepEqual([report.deferred, (await stored(fresh.saves)).health.map(({ id }) => id)], [[], ['hero', 'pot']]);
});

test('an actor whose property cannot be saved keeps its last good record', async () => {
  const { old, fresh, load } = await villages();
  await old.saves.save('main');
  old.scene.get('bat').x = () => {};
  old.scene.get('hero').x = 6;
  const report = await old.saves.save('main');
  assert.deepEqual([report.status, named(report, 'kept-last-good')], ['partial', ['bat']]);
  await load();
  assert.deepEqual([fresh.scene.get('hero').x, fresh.scene.get('bat').x], [6, 7]);
});

test('the built-ins work in a bare capture and restore, waiting state included', async () => {
  const builtIns = [actors({ props: ['x'] }), currency()];
  const old = await start([], { hero: { x: 1, wallet: { gold: 2 } } });
  const { bytes } = old.capture(builtIns);
  const fresh = await start([], {}, { defer: () => true });
  assert.deepEqual(fresh.restore(bytes, builtIns).deferred, ['hero']);
  const hero = {};
  fresh.world.add('hero', hero);
  assert.deepEqual(hero, { x: 1, wallet: { gold: 2 } });
});

test('a load may leave a room by unloading it, and enter it again', async () => {
  const village = await startVillage();
  const reenter = () => {
    for (const id of village.world.ids()) village.unload(id);
    village.add('chest');
  };
  village.saves.register(script('room', reenter, { phase: 'beforeActors' }));
  village.add('chest').x = 1;
  village.add('bat', 'bat').x = 2;
  village.jobs = [{ id: 'j', owner: 'bat', recipe: 'axe', finishesAt: 9000, paid: {} }];
  await village.saves.save('main');
  const saved = village.view();
  for (const mode of ['merge', 'replace']) {
    for (const owner of village.scene.values()) Object.assign(owner, { x: 9, inventory: [] });
    if (mode === 'replace') village.add('rat', 'rat');
    assert.equal((await village.saves.load('main', { mode, atomic: true })).status, 'ok');
    assert.deepEqual(village.view(), saved);
  }
});

test('a save from another map is refused by default, and loading never changes the map', async () => {
  let map = 'yard';
  const { old, fresh } = await villages({ map: () => map });
  await old.saves.save('main');
  await fresh.saves.import('main', await old.saves.exportBytes('main'));
  map = 'cave';
  const before = fresh.view();
  await rejection(fresh.saves.load('main'), 'wrong-map');
  assert.deepEqual([fresh.view(), (await fresh.saves.list())[0].map], [before, 'yard']);
  assert.equal((await fresh.saves.load('main', { mapPolicy: 'warn' })).severity, 'warning');
  assert.equal((await fresh.saves.load('main', { mapPolicy: 'ignore' })).severity, 'info');
});

test('with no map, a load into the wrong scene does not report success', async () => {
  const [yard, cave] = [await startVillage(), await startVillage()];
  yard.add('well');
  cave.add('stalactite');
  const report = await moveSave(yard.saves, cave.saves);
  const keys = report.unapplied.map(({ key }) => key);
  assert.deepEqual([report.ok, keys], [false, ['actors', 'health', 'currency', 'inventory', 'statusEffects']]);
});

test('a tombstone stays through saves, despawns its owner when added, and ends with newGame', async () => {
  const { old, fresh, load } = await villages();
  await load();
  await moveSave(fresh.saves, old.saves, { mode: 'replace' });
  old.add('pot');
  assert.deepEqual([old.scene.has('pot'), old.world.get('pot')], [false, undefined]);
  old.saves.newGame();
  assert.equal(old.add('pot'), old.world.get('pot'));
});

test('a placed owner destroyed since the save loses its tombstone, and its state waits', async () => {
  const { fresh, load } = await villages();
  fresh.destroy('hero');
  assert.deepEqual((await load()).deferred, ['hero']);
  assert.equal(fresh.add('hero').x, 5);
});

test('an owner is live, tombstoned, spawnable, deferred or missing, in that order', async () => {
  const spawn = (type) => (type === 'bat' ? { spawned: true } : undefined);
  const live = {};
  const defer = (id) => !id.startsWith('lost');
  const saves = await start([actors({ props: ['x'], spawn }), currency()], {}, { defer });
  saves.world.add('live', live, { type: 'bat' });
  const types = { live: 'bat', spawnable: 'bat', far: undefined, lost: undefined, 'lost dodo': 'dodo' };
  const report = await loadEdited(saves, {
    actors: [
      { id: 'dead', destroyed: true },
      ...Object.entries(types).map(([id, type]) => ({ id, type, props: { x: 1 } })),
    ],
    currency: [{ id: 'dead', state: {} }],
  });
  assert.deepEqual([live, saves.world.get('spawnable')], [{ x: 1 }, { spawned: true, x: 1 }]);
  assert.deepEqual([report.deferred, named(report, 'owner-missing')], [['far'], ['lost', 'lost dodo']]);
});

test('an owner that cannot be captured stops an unload, and nothing has left', async () => {
  const saves = await start([actors({ props: ['x'] })], { a: { x: 1 }, b: { x() {} } });
  assert.throws(() => saves.world.unload('a', 'b'), /nothing was unloaded.*"b".*x is a function/);
  assert.deepEqual([saves.world.ids(), saves.world.waiting()], [['a', 'b'], []]);
});

test('a merge load keeps the later currencies and statuses of an unloaded owner, as of a live one', async () => {
  const village = await startVillage();
  village.add('smith').statuses = [{ id: 'poison', remaining: 9 }];
  await village.saves.save('main');
  Object.assign(village.scene.get('smith'), {
    wallet: { gold: 8, gems: 2 },
    statuses: [{ id: 'haste', remaining: 1 }],
  });
  village.unload('smith');
  await village.saves.load('main');
  const { wallet, statuses } = village.add('smith');
  assert.deepEqual([wallet, statuses.map(({ id }) => id)], [{ gold: 1, gems: 2 }, ['poison', 'haste']]);
});

test('of a class instance with accessors and cycles, only the named paths are saved, in place', async () => {
  const { old, fresh, load } = await villages();
  old.scene.get('hero').body.velocity.x = -0;
  const hero = fresh.scene.get('hero');
  const { velocity } = hero.body;
  await load();
  assert.deepEqual((await stored(fresh.saves)).actors, [
    { id: 'hero', props: { x: 5, body: { velocity: { x: -0 } } } },
    { id: 'bat', type: 'bat', props: { x: 7, body: { velocity: { x: 0 } } } },
    { id: 'pot', destroyed: true },
  ]);
  assert.ok(fresh.world.get('hero') === hero && hero.body.velocity === velocity && !Object.hasOwn(hero, 'x'));
});

test('a saved path that props does not name is a warning, and is not written', async () => {
  const hero = { x: 0, admin: false };
  const saves = await start([actors({ props: ['x'] })], { hero });
  const report = await loadEdited(saves, { actors: [{ id: 'hero', props: { x: 1, admin: true } }] });
  assert.deepEqual([report.ok, named(report, 'unlisted-property'), hero], [true, ['hero'], { x: 1, admin: false }]);
});

test('a path never reaches a prototype, from props or from a save', async () => {
  for (const path of ['__proto__.x', 'constructor.prototype.x', 'a..b']) {
    assert.throws(() => actors({ props: [path] }), /cannot be saved/);
  }
  const defaults = { stats: { luck: 1 } };
  const [good, bad] = [{}, Object.create(defaults)];
  const saves = await start([actors({ props: ['x', 'bag', 'stats.luck'] })], { good, bad });
  const texts = ['{"__proto__":{"x":1}}', '{"bag":{"__proto__":{"x":1}}}', '{"constructor":{"prototype":{"x":1}}}'];
  for (const text of [...texts, '{"stats":{"luck":9}}']) {
    const records = [
      { id: 'bad', props: JSON.parse(text) },
      { id: 'good', props: { x: 2 } },
    ];
    const report = await loadEdited(saves, { actors: records });
    assert.deepEqual(
      [statusOf(report, 'actors'), report.messages.find((m) => m.owner).owner],
      ['partiallyApplied', 'bad'],
    );
  }
  assert.deepEqual([{}.x, Object.keys(bad), defaults, good], [undefined, [], { stats: { luck: 1 } }, { x: 2 }]);
});

test('edited actor records are reported by owner, and replace does not despawn their owners', async () => {
  const { fresh } = await villages();
  const bat = fresh.add('bat', 'bat');
  const edits = [
    {},
    { props: [] },
    { props: {}, type: 7 },
    { props: {}, destroyed: 'yes' },
    { props: {}, absent: 'x' },
  ];
  for (const edit of edits) {
    const records = [
      { id: 'bat', ...edit },
      { id: 'hero', props: { x: 2 } },
    ];
    const report = await loadEdited(fresh.saves, { actors: records }, { mode: 'replace' });
    assert.deepEqual([named(report, 'invalid-state'), fresh.world.get('bat') === bat], [['bat'], true]);
  }
  const report = await loadEdited(fresh.saves, { actors: [{ id: 'hero', props: { x: 3, body: 9 } }] });
  assert.deepEqual([named(report, 'owner-refused'), fresh.scene.get('hero').body.velocity], [['hero'], { x: 0 }]);
});

test('a flat version 1 list comes in through legacy, and is saved as nested records', async () => {
  const data = [
    { id: 'hero', type: null, props: { x: 3, 'body.velocity.x': 4 } },
    { id: 'bat', type: 'bat', props: { x: 9 } },
    { id: 'pot', props: { '__proto__.x': 1 } },
    { id: 'urn', props: { body: 1, 'body.velocity.x': 2 } },
  ];
  const { fresh } = await villages({ legacy: () => ({ actors: { version: 1, data } }) });
  const report = await fresh.saves.load('main');
  assert.deepEqual([named(report, 'invalid-state'), named(report, 'migrated').length], [['pot', 'urn'], 1]);
  assert.deepEqual(
    (await stored(fresh.saves)).actors.map(({ id, props }) => [id, props.x, props.body.velocity.x]),
    [
      ['hero', 3, 4],
      ['pot', 0, 0],
      ['bat', 9, 0],
    ],
  );
});

test('a room built in beforeActors gets the state of the save, and not what waited before the load', async () => {
  const village = await startVillage();
  const build = () => {
    village.clear();
    for (const id of ['pot', 'chest']) village.add(id);
  };
  village.saves.register(script('room', build, { phase: 'beforeActors' }));
  build();
  await village.saves.save('main');
  const saved = village.view();
  for (const mode of ['merge', 'replace']) {
    village.scene.get('chest').wallet.gems = 4;
    village.destroy('pot');
    village.unload('chest');
    assert.equal((await village.saves.load('main', { mode })).status, 'ok');
    assert.deepEqual(village.view(), saved);
  }
});

test('an owner added late in a load gets its waiting state, or its tombstone, at the end', async () => {
  const { old, fresh, load } = await villages();
  old.unload('hero');
  fresh.clear();
  const place = () => assert.deepEqual([fresh.add('hero').x, fresh.add('pot').x], [0, 0]);
  for (const { saves } of [old, fresh]) saves.register(script('level', place, { phase: 'final' }));
  const report = await load();
  assert.deepEqual([report.status, report.deferred, fresh.world.ids()], ['ok', [], ['bat', 'hero']]);
  assert.equal(fresh.scene.get('hero').x, 5);
});

test('spawn may add its owner and others, and despawn may call destroy', async () => {
  const spawn = (type, id) => {
    world.add(id, {}, { type });
    if (type === 'knight') world.add(`${id}/horse`, {}, { type: 'horse' });
  };
  const saves = await start([actors({ props: ['x'], spawn, despawn: (_, id) => world.destroy(id) })]);
  const { world } = saves;
  world.add('stray', {}, { type: 'bat' });
  const records = [
    { id: 'k', type: 'knight', props: { x: 1 } },
    { id: 'k/horse', type: 'horse', props: { x: 2 } },
  ];
  const report = await loadEdited(saves, { actors: records }, { mode: 'replace' });
  assert.equal(report.status, 'ok', String(report));
  assert.deepEqual((await stored(saves)).actors, records);
});

test('a setter may destroy or unload owners during a load', async () => {
  const set = (owner, value, id) => {
    owner.health = value;
    if (value.dead) saves.world.destroy(id);
    else saves.world.unload(id);
  };
  const saves = await start([actors({ props: [] }), health({ set }), currency()], { dead: {}, far: { wallet: {} } });
  const hurt = { max: 5, current: 1, dead: false };
  const report = await loadEdited(saves, {
    health: [
      { id: 'dead', state: { ...hurt, dead: true } },
      { id: 'far', state: hurt },
    ],
    currency: ['dead', 'far'].map((id) => ({ id, state: { gold: 3 } })),
  });
  assert.deepEqual([report.status, saves.world.ids(), report.deferred], ['ok', [], ['far']]);
  assert.deepEqual(await stored(saves), {
    actors: [
      { id: 'far', props: {}, unloaded: true },
      { id: 'dead', destroyed: true },
    ],
    health: [{ id: 'far', state: hurt, unloaded: true }],
    currency: [{ id: 'far', state: { gold: 3 }, unloaded: true }],
  });
});

test('an owner that a load spawns and the game then destroys is not left waiting', async () => {
  const { old, fresh, load } = await villages();
  fresh.add('bat', 'bat');
  fresh.unload('bat');
  for (const { saves } of [old, fresh]) saves.register(script('cull', () => fresh.destroy('bat'), { phase: 'final' }));
  assert.deepEqual((await load()).deferred, []);
});

test('a setter may add another waiting owner while waiting state is applied', async () => {
  const saves = await start([actors({ props: ['pet'] }), currency()], {
    hero: { pet: 'cat' },
    cat: { wallet: { fish: 2 } },
  });
  saves.world.unload('hero', 'cat');
  const cat = {};
  saves.world.add('hero', Object.defineProperty({}, 'pet', { set: (id) => saves.world.add(id, cat) }));
  assert.deepEqual([cat, saves.world.waiting()], [{ wallet: { fish: 2 } }, []]);
});

test("a built-in's callback cannot save or start a new game, and cannot return a promise", async () => {
  const refusals = [];
  const set = () => {
    refusals.push(rejection(saves.save('main'), 'busy'));
    assert.throws(() => saves.newGame(), { code: 'busy' });
    return Promise.resolve();
  };
  const saves = await start([currency({ set }), state('other', {})], { hero: {} });
  assert.match(String(await loadEdited(saves, { currency: [{ id: 'hero', state: {} }] })), /set returned a promise/);
  assert.equal((await Promise.all(refusals)).length, 1);
});

test('a save holds the world as it was when save was called', async () => {
  const { old } = await villages();
  old.unload('bat');
  const before = old.view();
  const saving = old.saves.save('main');
  old.destroy('bat');
  old.scene.get('hero').wallet.gold = 77;
  old.unload('hero');
  await saving;
  old.newGame();
  old.add('hero');
  await old.saves.load('main');
  assert.deepEqual(old.view(), before);
});
