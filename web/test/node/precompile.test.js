// The edits that the build makes to Go's output. Every other test runs the edited binary too.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { precompile } from '../../src/engine/precompile.ts';
import { projectRoot } from '../../tools/server.ts';

const module = new WebAssembly.Module(readFileSync(join(projectRoot, 'dist/savestone.wasm')));

/** An instance that has not been started, and that fails if any of its code calls out. */
function instantiate() {
  const gojs = Object.fromEntries(
    WebAssembly.Module.imports(module).map(({ name }) => [name, () => assert.fail(name)]),
  );
  return new WebAssembly.Instance(module, { gojs });
}

test('precompiling reaches each listed function once, in idle time only, and runs none of them', (t) => {
  const { exports } = instantiate();
  const before = Buffer.from(exports.mem.buffer.slice());
  const callbacks = [];
  globalThis.requestIdleCallback = (callback) => callbacks.push(callback);
  t.after(() => delete globalThis.requestIdleCallback);
  const places = [];
  const watched = { exports: { precompile: (place) => exports.precompile(place) + places.push(place) } };
  // Each function takes a sixteenth of a millisecond.
  const idle = (ms = 50) => {
    const start = places.length;
    callbacks.shift()({ timeRemaining: () => Math.max(0, ms - (places.length - start) / 16) });
  };

  const engine = { alive: true, busy: true };
  precompile(module, watched, engine);
  idle();
  engine.busy = false;
  idle(0);
  assert.equal(places.length, 0);
  idle();
  assert.equal(places.length, 32, 'two milliseconds of the fifty');
  engine.alive = false;
  idle();
  assert.equal(callbacks.length, 0);

  precompile(module, watched, { alive: true, busy: false });
  while (callbacks.length > 0) idle();
  const wanted = new Uint8Array(WebAssembly.Module.customSections(module, 'precompile')[0]);
  assert.ok(places.length > 2000);
  assert.deepEqual(
    places,
    [...wanted.keys()].filter((place) => wanted[place]),
  );
  assert.ok(before.equals(Buffer.from(exports.mem.buffer)));
});
