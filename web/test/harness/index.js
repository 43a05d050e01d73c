// Whole-product tests: the built files, in a real browser, on a real IndexedDB. One browser serves each test file.

import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { defaultBrowser, launch } from '../../tools/browser.ts';
import { serve } from '../../tools/server.ts';

/** Test options for what only Chrome's DevTools protocol can do. */
export const chromeOnly = { skip: defaultBrowser !== 'chrome' && 'needs the Chrome DevTools protocol' };

let started;
let games = 0;

after(async () => {
  const [browser, server] = (await started) ?? [];
  await browser?.close();
  server?.close();
});

/**
 * A test with a page of its own. `body` receives `{ page, openTab, game, origin, browser }`; `openTab()` opens another
 * page on the same game. An uncaught exception in any of them fails the test.
 */
export function browserTest(name, body, options = {}) {
  test(name, { timeout: 120_000, ...options }, async () => {
    started ??= Promise.all([launch(), serve()]);
    const [browser, { url: origin }] = await started;
    const game = `game-${++games}`;
    const pages = [];
    const uncaught = [];
    const openTab = async (path = `/web/test/harness/page.html?game=${game}`) => {
      const page = await browser.newPage();
      pages.push(page);
      page.on('pageerror', (error) => uncaught.push(String(error?.message ?? error)));
      await page.goto(origin + path);
      return page;
    };
    try {
      await body({ page: await openTab(options.path), openTab, game, origin, browser });
      assert.deepEqual(uncaught, []);
    } finally {
      for (const page of pages) if (!page.isClosed()) await page.close();
    }
  });
}

/** A test that runs wholly in the page, with the globals of in-page.js. */
export function pageTest(name, body, options) {
  browserTest(name, ({ page }) => page.evaluate(body), options);
}
