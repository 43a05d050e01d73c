// Decides when each autosave runs.

import type { AutosaveOptions } from './api/saves.js';
import * as rules from './arguments.js';

export interface Autosave extends AutosaveOptions {
  slot: string;
}

/** Saves, and resolves to whether that stored anything. `timed` is false when the page is hidden or left. */
type Run = (autosave: Autosave, timed: boolean) => Promise<boolean>;

export class Autosaves {
  readonly #timers = new Map<Autosave, ReturnType<typeof setInterval>>();

  constructor(readonly run: Run) {}

  start(slot: string, options: AutosaveOptions | undefined): { stop(): void } {
    rules.checkName('autosave: the slot', slot);
    const autosave: Autosave = {
      ...rules.checkOptions('autosave', options, {
        everyMs: rules.rule('from 1 to 2147483647', (ms) => typeof ms === 'number' && ms >= 1 && ms < 2 ** 31),
        when: rules.callback,
        meta: rules.callback,
        thumbnail: rules.callback,
        overwrite: rules.boolean,
      }),
      slot,
    };
    // A slot has one autosave, so a scene that starts it again does not pile up timers.
    for (const other of this.#timers.keys()) if (other.slot === slot) this.#stop(other);

    // An interval, not a debounce: nothing that the game does can put a save off.
    let running = false;
    const timer = setInterval(async () => {
      if (running) return;
      running = true;
      await this.#fire(autosave, true);
      running = false;
    }, autosave.everyMs ?? 10_000);
    this.#timers.set(autosave, timer);
    return { stop: () => this.#stop(autosave) };
  }

  /** Queues a save for each slot, for the caller to flush. */
  exit(): void {
    for (const autosave of this.#timers.keys()) this.#fire(autosave, false);
  }

  stopAll(): void {
    for (const autosave of this.#timers.keys()) this.#stop(autosave);
  }

  async #fire(autosave: Autosave, timed: boolean): Promise<void> {
    // Once the slot is ours, the usual rule protects it from this tab too, should it go stale.
    if (await this.run(autosave, timed)) autosave.overwrite = false;
  }

  #stop(autosave: Autosave): void {
    clearInterval(this.#timers.get(autosave));
    this.#timers.delete(autosave);
  }
}
