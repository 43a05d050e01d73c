import { test } from 'node:test';
import { check, fails, holder, keys, matches, same, start, statuses, throwing } from '../harness/in-node.js';

test('a save captures before it returns, and a burst of saves stores the last state', async () => {
  const gold = holder('gold', { coins: 0 });
  const saves = await start([gold]);
  const burst = Array.from({ length: 50 }, () => ++gold.value.coins && saves.save('main'));
  gold.value.coins = -1;
  same(new Set((await Promise.all(burst)).map((report) => report.revision)), new Set([1, 2]));
  const loading = saves.load('main');
  await fails(saves.save('main'), 'busy');
  same([(await loading).revision, gold.value], [2, { coins: 50 }]);
});

test('an omitted, failing or unregistered participant keeps its last section', async () => {
  const all = ['omitted', 'failing', 'gone', 'live'].map((key) => holder(key, 'old'));
  const saves = await start(all);
  await saves.save('main');
  for (const participant of all) participant.value = 'new';
  all[1].value = () => {};
  saves.unregister('gone');
  const report = await saves.save('main', { omit: ['omitted'] });
  same(statuses(report), { omitted: 'carried', failing: 'failed', live: 'captured', gone: 'carried' });
  same(report.status, 'partial');
  saves.register(all[2]);
  await saves.load('main');
  same(all.map(({ value }) => value).join(), 'old,old,old,new');
});

test('a refused section is carried while its key is omitted, and displaced when it is not', async () => {
  const quests = holder('quests', 'stored');
  const saves = await start([quests]);
  await saves.save('main');
  Object.assign(quests, { value: 'live', validate: throwing() });
  const { unapplied } = await saves.load('main');
  same((await saves.save('main', { omit: ['quests'] })).displaced, []);
  same((await saves.save('main')).displaced, unapplied);

  delete quests.validate;
  const [{ id, revision }] = await saves.displaced('main');
  matches(await saves.load('main'), /displaced-available/);
  await saves.restoreDisplaced('main', id);
  same([revision, quests.value], [3, 'stored']);
  await saves.discardDisplaced('main', id);
  same(await saves.displaced('main'), []);
  await fails(saves.restoreDisplaced('main', id), 'invalid-argument');
});

test('an older revision loads on request, and the slot can then be saved', async () => {
  const gold = holder('gold');
  const saves = await start([gold], { maxGenerations: 3 });
  for (gold.value of [1, 2, 3, 4, 5]) await saves.save('main');
  await fails(saves.load('main', { revision: 1 }), 'invalid-argument', /history/);
  await saves.load('main', { revision: 3 });
  same([gold.value, (await saves.save('main')).revision], [3, 6]);
  const history = (await saves.history('main')).map(({ revision, pinned }) => `${revision} ${pinned ?? ''}`);
  same(history, ['6 ', '5 overwrite', '3 loaded']);
});

test('slots with awkward names stay apart, and delete removes only its own', async () => {
  const names = ['a', 'a/g/1', 'a%2Fg%2F1', 'A', ' a', '\uFEFFa', 'é😀', '__proto__', 'a\nb'];
  const name = holder('name');
  const saves = await start([name]);
  for (name.value of names) await saves.save(name.value);
  await saves.delete('a');
  same((await saves.list()).map(({ slot }) => slot).sort(), names.slice(1).sort());
  for (const slot of names.slice(1)) same([(await saves.load(slot)).slot, name.value], [slot, slot]);
  same([(await saves.load('a')).status, await saves.history('a')], ['empty', []]);
});

test('the slot list gives map, meta, time, size and any kind of thumbnail', async () => {
  const saves = await start([], { map: () => 'crypt' });
  const [meta, png] = [{ played: 12n, party: new Set(['a']) }, Uint8Array.of(1, 2, 3)];
  for (const [thumbnail, type] of [
    [new Blob([png], { type: 'image/png' }), 'image/png'],
    ['data:image/webp;base64,AQID', 'image/webp'],
    [png, ''],
  ]) {
    const before = Date.now();
    await saves.save('main', { meta, thumbnail });
    const [info] = await saves.list();
    same([info.map, info.meta, info.thumbnail.type], ['crypt', meta, type]);
    same(new Uint8Array(await info.thumbnail.arrayBuffer()), png);
    same(info.bytes, (await saves.exportBytes('main')).length);
    check(info.savedAt >= before && info.savedAt <= Date.now());
  }
  await fails(saves.save('main', { meta: { f() {} } }), 'invalid-argument', /meta\.f is a function/);
});

test('reports are plain data, and their text cannot be forged by a key', async () => {
  const saves = await start([holder('a\n\u001b[2J', 1), holder('b', 1, { restore: throwing() })]);
  const failed = await fails(saves.load(''), 'invalid-argument');
  for (const report of [await saves.save('main'), await saves.load('main'), await saves.load('none'), failed.report]) {
    same(structuredClone(report), { ...report });
    same(JSON.parse(JSON.stringify(report)).messages, report.messages);
    same(String(report).split('\n').length, 1 + report.sections.length + report.messages.length);
    check(!String(report).includes('\u001b'));
  }
});

test('events fire once for each operation, failed ones too, whatever another listener throws', async (t) => {
  const logged = t.mock.method(console, 'error', () => {});
  const saves = await start();
  const heard = [];
  saves.on('save', throwing(null));
  const stops = ['save', 'load'].map((event) => saves.on(event, ({ status }) => heard.push(`${event} ${status}`)));
  await saves.load('main');
  await saves.save('main');
  await fails(saves.load('main', { revision: 9 }), 'invalid-argument');
  for (const stop of stops) stop();
  await saves.save('main');
  same([heard, logged.mock.callCount()], [['load empty', 'save ok', 'load failed'], 2]);
});

test('progress never goes back, and ends at its total', async () => {
  const saves = await start(
    [1, 2].map((n) =>
      holder(
        `${n}`,
        Array.from({ length: 60_000 }, (_, i) => Math.sin(i * n)),
      ),
    ),
  );
  for (const operation of ['save', 'load']) {
    const steps = [];
    const stop = saves.on('progress', (progress) => steps.push(progress));
    await saves[operation]('main');
    stop();
    check(steps.length > 1 && steps.at(-1).done === steps.at(-1).total);
    check(steps.every((step, i) => step.operation === operation && step.done >= (steps[i - 1]?.done ?? 0)));
  }
});

test('close finishes pending work, and then every call is stopped', async () => {
  const saves = await start([holder('a', 1)]);
  const [saving, listing] = [saves.save('main'), saves.list()];
  await Promise.all([saves.close(), saves.close()]);
  same([(await saving).status, (await listing).length], ['ok', 1]);
  for (const method of ['save', 'load', 'list', 'history', 'delete', 'autosave', 'exportBytes', 'newGame']) {
    await fails(() => saves[method]('main'), 'stopped');
  }
  await fails(() => saves.capture([]), 'stopped');
  await fails(() => saves.register(holder('b')), 'stopped');
});

test('a misspelt option is an error that names the right one', async () => {
  const saves = await start();
  for (const [meant, call] of Object.entries({
    storage: () => start([], { storag: 'memory' }),
    overwrite: () => saves.save('main', { overWrite: true }),
    atomic: () => saves.load('main', { atomc: true }),
    everyMs: () => saves.autosave('main', { everyMS: 1 }),
    carry: () => saves.capture([], { cary: [] }),
    required: () => saves.register(holder('a', 1, { requried: true })),
  })) {
    await fails(call, 'invalid-argument', new RegExp(`did you mean "${meant}"`));
  }
  await fails(() => saves.register(holder('a'), holder('b', 1, { phase: 'last' })), 'invalid-argument', /'final'/);
  same([saves.participants(), await saves.list()], [[], []]);
});

test('names are limited to 256 bytes', async () => {
  const longest = 'é'.repeat(128);
  const saves = await start([holder(longest, 1)], { game: longest });
  await saves.save(longest);
  same(keys((await saves.load(longest)).sections), [longest]);
  await fails(saves.save(`${longest}x`), 'too-large', /256/);
  await fails(() => saves.register(holder(`${longest}x`)), 'too-large', /256/);
  await fails(() => saves.world.add(`${longest}x`, {}), 'too-large', /256/);
});

test('a save is limited to 10,000 sections', async () => {
  const saves = await start(Array.from({ length: 10_000 }, (_, i) => holder(`${i}`, i)));
  same((await saves.save('main')).sections.length, 10_000);
  await fails(() => saves.register(holder('more', 1)), 'too-large', /10000/);
});

test('a save over maxBytes is neither written nor read', async () => {
  const text = holder('text', 'x'.repeat(999));
  const saves = await start([text], { maxBytes: 1000 });
  await saves.save('main');
  text.value += 'x';
  await fails(saves.save('main'), 'too-large', /maxBytes/);
  await fails(saves.inspect((await start()).capture([text]).bytes), 'too-large', /maxBytes/);
  await saves.load('main');
  same(text.value.length, 999);
});
