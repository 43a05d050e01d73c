// The Saves object. It checks arguments and passes them on; the decisions are made in wasm/saves.

import type { Participant } from './api/participants.js';
import type { Report } from './api/reports.js';
import type { DisplacedSection, Options, RestoreOptions, SaveOptions, Saves } from './api/saves.js';
import * as rules from './arguments.js';
import { type Autosave, Autosaves } from './autosave.js';
import { synchronous } from './callbacks.js';
import { catalogue } from './catalogue.js';
import type { Answer } from './engine/engine.js';
import { invalid } from './errors.js';
import type { EventName } from './events.js';
import { exiting, onExit } from './lifecycle.js';
import { withBytes } from './report.js';
import { Session } from './session.js';
import { pictureOf, thumbnailRule } from './thumbnail.js';
import { Payload } from './values/payload.js';
import { worldOf } from './world/world.js';

const { check, checkName, checkOptions, rule } = rules;

const storedType = (type: unknown) =>
  rules.isObject(type) && !['class', 'encode', 'decode'].some((name) => rules.callback(Reflect.get(type, name)));

const openRules = {
  game: rules.text,
  storage: rules.oneOf('indexeddb', 'memory'),
  wasm: rule('a URL, bytes or a WebAssembly.Module', (value) => typeof value === 'string' || rules.isObject(value)),
  types: rule(
    'an object of { class, encode, decode } by name',
    (value) => rules.isObject(value) && Object.values(value).every(storedType),
  ),
  map: rules.callback,
  defer: rules.callback,
  version: rules.integer(1),
  upgrade: rules.steps,
  legacy: rules.callback,
  maxBytes: rules.integer(1),
  maxGenerations: rules.integer(2),
  timeoutMs: rules.integer(1),
};

const saveRules = { overwrite: rules.boolean, omit: rules.texts, meta: rules.anything, thumbnail: thumbnailRule };
const applyRules = { mode: rules.oneOf('merge', 'replace'), atomic: rules.boolean };
const restoreRules = { ...applyRules, mapPolicy: rules.oneOf('require', 'warn', 'ignore') };
const loadRules = { ...restoreRules, revision: rules.integer(1, Number.MAX_SAFE_INTEGER), salvage: rules.boolean };
const sectionRules = { version: rules.integer(0), required: rules.boolean, payload: rules.bytes };
const list = rule('an array', Array.isArray);

export async function openSaves(options: Options): Promise<Saves> {
  checkOptions('openSaves', options, openRules, ['game']);
  const session = await Session.start({ ...options });
  const { engine, events, codec, callbacks } = session;
  let closed: Promise<void> | undefined;

  async function operate(name: 'save' | 'load' | 'restoreDisplaced', slot: string, prepare: () => unknown[]) {
    const pending = session.operate(name, slot, prepare);
    if (name === 'save' && exiting()) flush();
    const { report, error } = await pending;
    events.emit(name === 'save' ? name : 'load', report);
    if (error) throw error;
    return report;
  }

  const saveRequest = ({ overwrite, omit, meta, thumbnail }: SaveOptions, auto: boolean) => [
    {
      ...{ auto, overwrite, omit: omit && [...omit], thumbnail: pictureOf(thumbnail) },
      meta: meta === undefined ? undefined : callbacks.run(() => codec.encode(meta, 'meta').bytes()),
    },
  ];

  function restoreRequest<T extends RestoreOptions>(
    what: string,
    given: T | undefined,
    known: Record<keyof T, rules.Rule>,
  ) {
    const request = { ...checkOptions(what, given, known) };
    if (request.mapPolicy === 'require' && !options.map)
      throw invalid(`${what}: mapPolicy needs the map option of openSaves`);
    return request;
  }

  async function autosave({ slot, when, meta, thumbnail, overwrite }: Autosave, timed: boolean): Promise<boolean> {
    const { value: readiness, error: dead } = engine.answer<'busy' | 'unclaimed' | 'ready'>('readiness', slot);
    // State that was never loaded from the slot is the game's defaults, and must not be saved on the way out.
    if (readiness === 'busy' || (readiness === 'unclaimed' && !timed)) return false;
    if (dead) autosaves.stopAll();
    let vetoed = false;
    const { report, error } = await session.operate('save', slot, () => {
      vetoed = when !== undefined && !callbacks.run(() => synchronous('when', when()));
      if (vetoed) throw invalid('vetoed');
      const picture = timed ? callbacks.run(() => synchronous('thumbnail', thumbnail?.())) : undefined;
      if (picture !== undefined) check('the result of thumbnail', picture, thumbnailRule);
      return saveRequest(
        { overwrite, thumbnail: picture, meta: callbacks.run(() => synchronous('meta', meta?.())) },
        true,
      );
    });
    if (!vetoed) events.announce('save', report);
    return !error;
  }

  /** Submits the queued saves now. Go cannot be entered again if the browser stopped it half-way. */
  function flush() {
    if (!engine.entered) engine.answer('flush');
  }

  const autosaves = new Autosaves(autosave);
  const stopListening = onExit(() => {
    if (!engine.entered) autosaves.exit();
    flush();
  });

  function bare(name: string, participants: Participant[]): object[] {
    session.admit();
    callbacks.refuseInside(name);
    check(`${name}: the participants`, participants, list);
    return session.adapt(participants);
  }

  function settled(answer: Answer<Report | undefined>): Report {
    const { report, error } = session.complete(answer);
    if (error) throw error;
    return report;
  }

  return {
    game: options.game,
    world: worldOf(session),
    ...catalogue(session),

    register: (...participants) => session.call('register', session.adapt(participants)),
    unregister(key) {
      checkName('unregister: the key', key);
      session.call('unregister', key);
    },
    participants: () => session.call('participants'),

    save: (slot, given) => operate('save', slot, () => saveRequest(checkOptions('save', given, saveRules), false)),
    load: (slot, given) => operate('load', slot, () => [restoreRequest('load', given, loadRules)]),
    autosave(slot, given) {
      session.admit();
      return autosaves.start(slot, given);
    },
    newGame() {
      callbacks.refuseInside('newGame');
      session.call('newGame');
    },

    async displaced(slot) {
      checkName('displaced: the slot', slot);
      return (await session.ask<DisplacedSection[]>('displaced', slot)).map(withBytes);
    },
    restoreDisplaced: (slot, id, given) =>
      operate('restoreDisplaced', slot, () => {
        check('restoreDisplaced: the id', id, rules.text);
        return [id, restoreRequest('restoreDisplaced', given, applyRules)];
      }),
    async discardDisplaced(slot, id) {
      checkName('discardDisplaced: the slot', slot);
      check('discardDisplaced: the id', id, rules.text);
      await session.ask('discardDisplaced', slot, id);
    },

    capture(participants, given) {
      const { carry = [] } = checkOptions('capture', given, { carry: list });
      const carried = Array.from(carry, (section) => {
        check('capture: a carried section', section, rules.object);
        checkName("capture: a carried section's key", section.key);
        rules.checkProperties(`capture: carried section ${rules.show(section.key)}`, section, sectionRules, [
          'version',
          'payload',
        ]);
        const { key, version, required, partial, payload } = section;
        return {
          key,
          version,
          required,
          partial,
          size: payload.length,
          payload: Payload.from(new Uint8Array(payload)),
        };
      });
      const { value, error } = engine.answer<ReturnType<Saves['capture']> | undefined>(
        'capture',
        bare('capture', participants),
        carried,
      );
      const report = settled({ value: value?.report, error });
      return { bytes: value?.bytes as Uint8Array<ArrayBuffer>, report };
    },
    restore(bytes, participants, given) {
      check('restore: the bytes', bytes, rules.bytes);
      const request = restoreRequest('restore', given, restoreRules);
      const own = new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length);
      return settled(engine.answer('restore', own, bare('restore', participants), request));
    },

    on: (event: EventName, listener: (payload: never) => void) => events.on(event, listener),
    close() {
      session.closing = true;
      autosaves.stopAll();
      closed ??= engine.request('close').then(() => {
        stopListening();
        engine.release();
        // The last operations' events are still a few microtasks away.
        setTimeout(() => events.clear());
      });
      return closed;
    },
  };
}
