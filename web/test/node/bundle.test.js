// A game that imports the library must not ship the panel or the demo with it.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

const built = (file) => readFileSync(new URL(`../../../dist/${file}`, import.meta.url), 'latin1');

/** Strings that survive minifying. Each must be found in its own bundle, so that none goes stale unnoticed. */
const traces = {
  'panel.js': ['savestone-panel', 'attachShadow', 'panel-lessons', 'What a game should do', 'figcaption'],
  'demo/demo.js': ['Phaser', 'savestone-demo', 'Forge Yard'],
};

for (const [bundle, strings] of Object.entries(traces)) {
  test(`the library holds no code of ${bundle}`, () => {
    const foundIn = (file) => strings.filter((string) => built(file).includes(string));
    assert.deepEqual(foundIn(bundle), strings);
    for (const file of ['savestone.js', 'savestone.iife.js', 'savestone.wasm', 'legacy.js', 'rescue.js']) {
      assert.deepEqual(foundIn(file), [], file);
    }
  });
}

test('the demo holds no code of the panel, and neither holds a copy of the library', () => {
  assert.ok(!built('demo/demo.js').includes('savestone-panel'));
  assert.ok(built('savestone.js').includes('savestone.wasm'));
  for (const file of Object.keys(traces)) assert.ok(!built(file).includes('savestone.wasm'), file);
});
