// The live owners, by id. Go knows the rest of the world: see participants/world.go.

import type { GameData } from '../api/participants.js';

export interface Entry {
  owner: GameData;
  /** Undefined for a placed owner. */
  type: string | undefined;
  /** Its place in the order of adding. */
  serial: number;
}

export class Registry {
  live = new Map<string, Entry>();
  /** Copies of Go's lists, so that adding an ordinary owner costs no call. `away` gives each owner's type. */
  away = new Map<string, string | undefined>();
  tombstones = new Set<string>();
  /** While a load is under way, the ids added during it. */
  arrivals: string[] | undefined;
  #serial = 0;

  insert(id: string, owner: object, type: string | undefined): void {
    this.live.set(id, { owner, type, serial: this.#serial++ });
  }

  /** Puts owners back in their old places, so that an undone load does not reorder the next save. */
  reinsert(entries: [string, Entry][]): void {
    if (entries.length > 0) this.live = new Map([...this.live, ...entries].sort(([, a], [, b]) => a.serial - b.serial));
  }

  /** Whether something waits for this id. */
  expects(id: string): boolean {
    return this.away.has(id) || this.tombstones.has(id);
  }
}

/** Reads a list of ids from Go. */
export const parseIds = (json: string): string[] => JSON.parse(json) ?? [];
