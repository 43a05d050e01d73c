import type { Job } from 'savestone';
import type { Hero } from './actors.js';
import { type Recipe, recipes } from './items.js';

/** Works by the wall clock, so time away counts. */
export class Forge {
  jobs: Job[] = [];

  canStart(hero: Hero, { id, coins, ore }: Recipe): boolean {
    return hero.wallet.coins >= coins && hero.count('ore') >= ore && !this.jobs.some((job) => job.recipe === id);
  }

  start(hero: Hero, { id, coins, ore, seconds }: Recipe): void {
    hero.wallet.coins -= coins;
    if (ore) hero.give({ item: 'ore', count: -ore });
    const paid = { currency: { coins }, items: ore ? [{ item: 'ore', count: ore }] : [] };
    this.jobs.push({ id, owner: hero.name, recipe: id, finishesAt: Date.now() + seconds * 1000, paid });
  }

  /** Hands over what is finished, and returns it. */
  deliver(hero: Hero) {
    const finished = this.jobs.filter((job) => job.finishesAt <= Date.now());
    this.jobs = this.jobs.filter((job) => !finished.includes(job));
    const outputs = finished.flatMap((job) => recipes.find(({ id }) => id === job.recipe)?.outputs ?? []);
    for (const stack of outputs) hero.give(stack);
    return outputs;
  }
}
