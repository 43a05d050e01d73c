// The benchmark's side in the page: one game and one contender, driven step by step from Node.

import type { ContenderName, Timing, Workload } from '../results.js';
import { type Contender, openContender } from './contenders.js';
import { fingerprint } from './fingerprint.js';
import { createGame, type Game } from './games.js';
import { liveHeap, peakHeap, wasmMemory, watchWebAssembly } from './memory.js';
import { time } from './stopwatch.js';

let game: Game;
let contender: Contender;
let heapOfGame = 0;
/** Whether the game is exactly as it was last saved, and that save has not been loaded yet. */
let justSaved = false;

const contents = () => fingerprint(game.contents(), !contender.dropsClasses);

function play(): void {
  for (let tries = 0; game.play() === 0; tries++) {
    if (tries === 1000) throw new Error('The state has no numbers to change');
  }
}

async function save<T>(measure: (operation: () => Promise<void>) => Promise<T>): Promise<T> {
  play();
  const measured = await measure(contender.save);
  justSaved = true;
  return measured;
}

/** Loads over a scrambled game and checks the outcome. `expected` is the fingerprint of an earlier visit's save. */
async function load<T>(measure: (operation: () => Promise<void>) => Promise<T>, expected?: number) {
  if (!contender.load) return undefined;
  // Every load meets a save that it has not read before.
  if (!justSaved && expected === undefined) await save((operation) => operation());
  justSaved = false;
  const saved = expected ?? contents();
  game.scramble();
  while (contents() === saved) play();
  const measured = await measure(contender.load);
  if (contents() !== saved) throw new Error('The load did not bring back the saved state');
  return measured;
}

const steps = {
  /** Builds the game. Its fingerprint shows that all contenders were given the same one. */
  async create(workload: Workload, name: ContenderName) {
    game = createGame(workload, name === 'savestone');
    const jsonBytes = new TextEncoder().encode(JSON.stringify(game.contents(), game.replacer)).length;
    const identity = fingerprint(game.contents(), true);
    heapOfGame = await liveHeap();
    return { jsonBytes, identity };
  },

  open: (name: ContenderName): Promise<Timing> =>
    time(0, async () => {
      contender = await openContender[name](game);
    }),

  save: (phase: number) => save((operation) => time(phase, operation)),

  load: (phase: number, expected?: number) => load((operation) => time(phase, operation), expected),

  fingerprint: contents,

  async heap() {
    const saving = await save(peakHeap);
    const loading = await load(peakHeap);
    return { save: saving - heapOfGame, load: loading === undefined ? undefined : loading - heapOfGame };
  },

  async sizes() {
    return { wasmMemory: wasmMemory(), decodedBytes: contender.decodedBytes?.(), stored: await contender.stored?.() };
  },
};

export type Steps = typeof steps;

watchWebAssembly();
Object.assign(globalThis, { steps });
