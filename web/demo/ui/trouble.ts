// Tells the player how saving and loading went, and offers a way out of each failure.

import { type Report, SaveError } from 'savestone';
import { AUTOSAVE, type GameSaves } from '../save.js';
import { button, byId, element } from './elements.js';

const explanations: Record<string, string> = {
  unavailable: 'This browser is not letting the game store anything, so your progress will not be kept.',
  quota: 'There is no room left to save. Free some disk space, or delete a slot.',
  conflict: 'This game has been saved in another tab, so this tab has stopped saving.',
  'not-a-save': 'That is not a save from this game.',
  'wrong-game': 'That save belongs to another game.',
  truncated: 'That save is cut short. Copy the whole of it and try again.',
  corrupt: 'That save is damaged.',
  'newer-format': 'That save comes from a newer version of the game.',
};

export function explain(error: unknown): string {
  return (
    (error instanceof SaveError && explanations[error.code]) || (error instanceof Error ? error.message : `${error}`)
  );
}

/** Stays until it is answered or replaced. */
export function showNotice(text: string, choices: Record<string, () => unknown> = {}): void {
  const answers = Object.entries({ ...choices, Dismiss: () => {} }).map(([label, act]) =>
    button(label, async () => {
      clearNotice();
      try {
        await act();
      } catch (error) {
        showNotice(explain(error), choices);
      }
    }),
  );
  byId('notice').replaceChildren(element('p', 'notice-text', text), ...answers);
}

const clearNotice = () => byId('notice').replaceChildren();

/** A failed report's last message carries the error's code. */
const failureOf = (report: Report) => (report.status === 'failed' ? report.messages.at(-1) : undefined);

export function reportTrouble(game: GameSaves, openMenu: () => void): void {
  /** Why autosave is not writing. It fails every few seconds, but the player is told once. */
  let stalledBy: string | undefined;

  game.saves.on('load', (report) => {
    if (report.status === 'failed') {
      // The menu explains the loads that it asked for.
      if (document.querySelector('dialog[open]')) return;
      stalledBy = failureOf(report)?.code;
      if (stalledBy === 'unavailable') return showNotice(explanations.unavailable ?? '');
      // The slot was not loaded, so autosave will be refused it, and this notice already says why.
      stalledBy = 'conflict';
      showNotice('Your save could not be loaded. It has been left as it is, and nothing is being saved over it.', {
        'Look at older saves': openMenu,
        'Keep this game instead': () => game.save(AUTOSAVE),
      });
    } else if (report.recovered) {
      showNotice('Your latest save was damaged, so the one before it was loaded.');
    } else if (report.status === 'partial') {
      showNotice('Part of your save could not be loaded. The whole of it is still in the history.', {
        'Open saves': openMenu,
      });
    }
  });

  game.saves.on('save', (report) => {
    if (report.slot !== AUTOSAVE) return;
    const failure = failureOf(report);
    const saved = `${report.ok ? 'Saved' : 'Partly saved'} ${new Date().toLocaleTimeString()}`;
    byId('saved').textContent = failure ? 'Not saving' : saved;
    byId('saved').classList.toggle('bad', !report.ok);
    if (failure?.code === stalledBy) return;
    stalledBy = failure?.code;
    if (!failure) return clearNotice();
    const ways = { 'Load that game': () => game.load(AUTOSAVE), 'Keep this game instead': () => game.save(AUTOSAVE) };
    showNotice(explanations[failure.code] ?? failure.text, failure.code === 'conflict' ? ways : {});
  });
}
