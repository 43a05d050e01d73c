// Tests that leave pages, come back to them and break things under them.

import { setTimeout as sleep } from 'node:timers/promises';
import { browserTest } from './index.js';

/** Runs `body` in a page with the globals of playing.js, which a navigation takes away. */
export async function inPage(page, body, ...args) {
  await page.evaluate(async () => void (await import('/web/test/harness/playing.js')));
  return page.evaluate(body, ...args);
}

/** A `pageTest` with the globals of playing.js. */
export function playTest(name, body, ...args) {
  browserTest(name, ({ page }) => inPage(page, body, ...args));
}

/** Navigates away, runs `meanwhile`, and goes back. Resolves with whether the page came from the back/forward cache. */
export async function leaveAndGoBack(page, meanwhile) {
  const url = page.url();
  await page.evaluate(() => {
    globalThis.wasHere = true;
  });
  await page.goto(`${url}&elsewhere`);
  await meanwhile?.();
  await page.bringToFront();
  // Puppeteer's `goBack` waits for a load event, which a cached page does not fire in Firefox.
  await page.evaluate(() => void setTimeout(() => history.back()));
  const isBack = () => page.evaluate((url) => location.href === url && document.readyState === 'complete', url);
  // A question that reaches the page that is being left may fail, or never be answered.
  while (!(await Promise.race([isBack().catch(() => page.isClosed()), sleep(500)]))) await sleep(20);
  return page.evaluate(() => globalThis.wasHere === true);
}
