// What a player's first and next visit cost, before anything is warm.

import type { ContenderName, Sample, StartupResult, StartupStep, Timing } from './results.js';
import { phaseOf, type RunOptions, rotated } from './rounds.js';
import { openSite, type Stage } from './site.js';
import { traced } from './trace.js';

const workload = { name: '200kb' } as const;

async function visitTwice(stage: Stage, name: ContenderName, phase: number): Promise<Record<StartupStep, Timing>> {
  const site = await openSite(stage);
  const arrive = async () => {
    const visit = await site.visit();
    await visit.run('create', workload, name);
    return visit;
  };
  try {
    const first = await arrive();
    const coldOpen = await first.run('open', name);
    const coldSave = await first.run('save', phase);
    const saved = await first.run('fingerprint');
    await first.page.close();

    const next = await arrive();
    const cachedOpen = await next.run('open', name);
    const cachedLoad = (await next.run('load', phase, saved)) as Timing;
    const cachedSave = await next.run('save', phase);
    return { coldOpen, coldSave, cachedOpen, cachedLoad, cachedSave };
  } finally {
    await site.close();
  }
}

export async function measureStartup(stage: Stage, { contenders, rounds = 3 }: RunOptions): Promise<StartupResult> {
  const names = contenders.filter((name) => name === 'savestone' || name === 'gzip');
  const visits: [ContenderName, Record<StartupStep, Timing>][] = [];
  const toSample = await traced(stage.browser, async () => {
    for (let round = 0; round < rounds; round++) {
      for (const name of rotated(names, round)) visits.push([name, await visitTwice(stage, name, phaseOf(round))]);
    }
  });
  const result: StartupResult = {};
  for (const [name, timings] of visits) {
    result[name] ??= { coldOpen: [], coldSave: [], cachedOpen: [], cachedLoad: [], cachedSave: [] };
    for (const [step, samples] of Object.entries<Sample[]>(result[name])) {
      samples.push(toSample(timings[step as StartupStep]));
    }
  }
  return result;
}
