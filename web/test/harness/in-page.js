// Runs in the test page, and makes the library and a few helpers global for code passed to `page.evaluate`.

import * as savestone from 'savestone';
import * as assertions from './assertions.js';
import * as database from './database.js';
import { holder } from './holder.js';

/** Each test has a game id of its own, and so a database of its own. */
const game = new URLSearchParams(location.search).get('game');

/** Opens this test's game with the participants registered. */
async function start(participants = [], options = {}) {
  const saves = await savestone.openSaves({ game, ...options });
  saves.register(...participants);
  return saves;
}

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

Object.assign(globalThis, savestone, assertions, { database, game, start, holder, sleep });
