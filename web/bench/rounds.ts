// Runs one workload: every contender in its own window and origin, taking turns.

import type { Page } from 'puppeteer-core';
import type { ContenderName, ContenderResult, Timing, Workload, WorkloadResult } from './results.js';
import { openSite, type Stage, type Visit } from './site.js';
import { traced } from './trace.js';

interface Rounds {
  warmUp: number;
  measured: number;
}

interface Plan {
  saves: Rounds;
  loads: Rounds;
  heap: boolean;
}

interface Entrant {
  name: ContenderName;
  visit: Visit;
  plan: Plan;
  /** Warm-up rounds first. */
  timings: { saves: Timing[]; loads: Timing[] };
  result: ContenderResult;
}

export interface RunOptions {
  contenders: ContenderName[];
  rounds?: number;
  /** Wraps the timed rounds of Savestone's page. */
  watch?(page: Page, rounds: () => Promise<void>): Promise<void>;
}

function planFor(name: ContenderName, jsonBytes: number, rounds?: number): Plan {
  const huge = jsonBytes > 10e6;
  // lz-string needs several seconds for each huge save.
  if (name === 'lz' && huge)
    return { saves: { warmUp: 0, measured: 1 }, loads: { warmUp: 0, measured: 1 }, heap: false };
  if (name === 'lz' && jsonBytes > 1e6) {
    const few = { warmUp: 0, measured: Math.min(2, rounds ?? 2) };
    return { saves: few, loads: few, heap: true };
  }
  const measured = rounds ?? (huge ? 5 : 12);
  return {
    saves: { warmUp: huge ? 2 : 3, measured },
    // The load in which the heap is measured comes first, and is a warm-up too.
    loads: { warmUp: huge ? 0 : 1, measured: Math.ceil(measured / 2) },
    heap: true,
  };
}

/** Spreads the rounds evenly over a frame, however many there are. */
export const phaseOf = (round: number) => (round * 0.618034) % 1;

export function rotated<T>(list: T[], round: number): T[] {
  const first = round % list.length;
  return [...list.slice(first), ...list.slice(0, first)];
}

/** A peer that runs out of room is a result. Any other failure is a fault, and ends the run. */
async function attempt({ name, result }: Entrant, step: () => Promise<void>): Promise<void> {
  if (result.failure) return;
  try {
    await step();
  } catch (cause) {
    if (name === 'savestone' || !/quota/i.test(String(cause))) throw new Error(`${name} failed`, { cause });
    result.failure = 'over quota';
  }
}

async function takeTurns(entrants: Entrant[], kind: 'saves' | 'loads'): Promise<void> {
  const roundsOf = ({ plan }: Entrant) => plan[kind].warmUp + plan[kind].measured;
  for (let round = 0; round < Math.max(...entrants.map(roundsOf)); round++) {
    for (const entrant of rotated(entrants, round)) {
      if (round >= roundsOf(entrant)) continue;
      await attempt(entrant, async () => {
        const timing = await entrant.visit.run(kind === 'saves' ? 'save' : 'load', phaseOf(round));
        if (timing) entrant.timings[kind].push(timing);
      });
    }
  }
}

export async function measureWorkload(stage: Stage, workload: Workload, options: RunOptions): Promise<WorkloadResult> {
  const names = options.contenders.filter((name) => name !== 'section' || workload.name === 'world');
  const sites = await Promise.all(names.map(async (name) => ({ name, ...(await openSite(stage)) })));
  try {
    const games = await Promise.all(
      sites.map(async (site) => {
        const visit = await site.visit();
        return { name: site.name, visit, ...(await visit.run('create', workload, site.name)) };
      }),
    );
    if (new Set(games.map((game) => game.identity)).size > 1) throw new Error('The contenders got different games');
    const entrants = games.map(
      ({ name, visit, jsonBytes }): Entrant => ({
        name,
        visit,
        plan: planFor(name, jsonBytes, options.rounds),
        timings: { saves: [], loads: [] },
        result: { warmUpSaves: [], saves: [], loads: [] },
      }),
    );
    for (const { name, visit } of entrants) await visit.run('open', name);

    // Saves come first and alone, so that none is charged for collecting the state that a load replaced.
    const rounds = async () => {
      await takeTurns(entrants, 'saves');
      for (const entrant of entrants.filter(({ plan }) => plan.heap)) {
        await attempt(entrant, async () => {
          entrant.result.heap = await entrant.visit.run('heap');
        });
      }
      await takeTurns(entrants, 'loads');
    };
    const ours = entrants.find(({ name }) => name === 'savestone')?.visit.page;
    const toSample = await traced(stage.browser, () =>
      ours && options.watch ? options.watch(ours, rounds) : rounds(),
    );

    for (const entrant of entrants) {
      const { plan, timings, result, visit } = entrant;
      result.saves = timings.saves.map(toSample);
      result.warmUpSaves = result.saves.splice(0, plan.saves.warmUp);
      result.loads = timings.loads.slice(plan.loads.warmUp).map(toSample);
      await attempt(entrant, async () => void Object.assign(result, await visit.run('sizes')));
    }
    return {
      name: workload.name,
      jsonBytes: games[0]?.jsonBytes ?? 0,
      contenders: Object.fromEntries(entrants.map(({ name, result }) => [name, result])),
    };
  } finally {
    await Promise.all(sites.map((site) => site.close()));
  }
}
