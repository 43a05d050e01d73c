// Serves the compiling toolchain's wasm_exec.js to esbuild as the module "go-runtime".

import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Plugin } from 'esbuild';

export const goRoot = execFileSync('go', ['env', 'GOROOT'], { encoding: 'utf8' }).trim();

// wasm_exec.js defines Go, fs, process and path on globalThis. Shadowing that name gives each instance a private
// scope, so nothing leaks and another Go module on the page is not disturbed.
const wrap = (source: string) => `
export function createGo(globalThis) {
  const { fs, setTimeout, TextDecoder } = globalThis;
  ${source}
  return new globalThis.Go();
}`;

export const goRuntime: Plugin = {
  name: 'go-runtime',
  setup(build) {
    build.onResolve({ filter: /^go-runtime$/ }, ({ path }) => ({ path, namespace: 'go' }));
    build.onLoad({ filter: /./, namespace: 'go' }, () => ({
      contents: wrap(readFileSync(join(goRoot, 'lib/wasm/wasm_exec.js'), 'utf8')),
    }));
  },
};
