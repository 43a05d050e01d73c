import type { Stack } from 'savestone';
import type { Hero } from './actors.js';

export const BAG_SLOTS = 5;

interface Item {
  name: string;
  effect: string;
  /** Absent for an item that is only carried. */
  use?(hero: Hero): void;
}

export const items: Record<string, Item> = {
  potion: {
    name: 'Potion',
    effect: 'Restores 50 health',
    use: ({ health }) => {
      health.current = Math.min(health.max, health.current + 50);
    },
  },
  antidote: {
    name: 'Antidote',
    effect: 'Cures poison',
    use: (hero) => {
      hero.statuses = [];
    },
  },
  ward: {
    name: 'Ward',
    effect: 'Adds 10 to your shield for good',
    use: ({ health }) => {
      health.extra.maxShield += 10;
      health.extra.shield = health.extra.maxShield;
    },
  },
  blade: { name: 'Ember blade', effect: 'Doubles your damage' },
  ore: { name: 'Ore', effect: 'Feeds the forge' },
};

export interface Recipe {
  id: string;
  outputs: Stack[];
  coins: number;
  ore: number;
  seconds: number;
}

export const recipes: Recipe[] = [
  { id: 'potion', coins: 4, ore: 0, seconds: 15 },
  { id: 'ward', coins: 6, ore: 1, seconds: 30 },
  { id: 'blade', coins: 12, ore: 3, seconds: 60 },
].map((recipe) => ({ ...recipe, outputs: [{ item: recipe.id, count: 1 }] }));

export const listStacks = (stacks: Stack[]) =>
  stacks.map(({ item, count }) => `${items[item]?.name}${count > 1 ? ` ×${count}` : ''}`).join(', ');
