// For tests that need the built library and no browser.

import { afterEach } from 'node:test';
import { openSaves } from '../../../dist/savestone.js';

export * from '../../../dist/savestone.js';
export * from './assertions.js';

const opened = [];
afterEach(() => Promise.all(opened.splice(0).map((saves) => saves.close())));

/** Opens an empty game in memory, with the participants registered. It is closed when the test ends. */
export async function start(participants = [], options = {}) {
  const saves = await openSaves({ game: 'game', storage: 'memory', ...options });
  opened.push(saves);
  saves.register(...participants);
  return saves;
}

export { holder } from './holder.js';

export const throwing =
  (thrown = new Error('refused')) =>
  () => {
    throw thrown;
  };

export const keys = (sections) => sections.map(({ key }) => key);
