// Writes dist/.

import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { type BuildOptions, build } from 'esbuild';
import { goRoot, goRuntime } from './go-runtime.js';

const run = promisify(execFile);

/** Covers everything on either side of the bridge, so that a script and a binary can tell if they belong together. */
function buildId(): string {
  const files = ['coordinator', 'participants', 'storage', 'internal', 'wasm', 'web/src']
    .filter(existsSync)
    .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name)))
    .filter((file) => /\.(go|ts)$/.test(file) && !file.endsWith('_test.go'));
  const hash = createHash('sha256');
  for (const file of [...files.sort(), 'go.sum', join(goRoot, 'lib/wasm/wasm_exec.js')])
    hash.update(readFileSync(file));
  return hash.digest('hex').slice(0, 16);
}

const id = buildId();

const bundles: Record<string, BuildOptions & { entryPoints: [string] }> = {
  'savestone.js': { entryPoints: ['web/src/index.ts'] },
  'savestone.iife.js': {
    entryPoints: ['web/src/index.ts'],
    format: 'iife',
    globalName: 'Savestone',
    inject: ['web/src/engine/script-url.ts'],
  },
  'legacy.js': { entryPoints: ['web/src/legacy/index.ts'] },
  'rescue.js': { entryPoints: ['web/src/rescue/index.ts'] },
  'panel.js': {
    entryPoints: ['web/src/panel/index.ts'],
    alias: { savestone: './savestone.js', 'savestone/rescue': './rescue.js' },
    external: ['./savestone.js', './rescue.js'],
  },
  'cli.js': { entryPoints: ['web/src/cli/main.ts'], platform: 'node', minify: false },
  // index.html maps these names to the files above, as a game with no bundler would.
  'demo/demo.js': { entryPoints: ['web/demo/main.ts'], external: ['savestone', 'savestone/*'] },
};

rmSync('dist', { recursive: true, force: true });
mkdirSync('dist');
await Promise.all([
  existsSync('wasm') &&
    run('go', ['build', '-trimpath', `-ldflags=-s -w -X main.buildID=${id}`, '-o', 'dist/savestone.wasm', './wasm'], {
      env: { ...process.env, GOOS: 'js', GOARCH: 'wasm' },
    }),
  ...Object.entries(bundles)
    .filter(([, options]) => existsSync(options.entryPoints[0]))
    .map(([file, options]) =>
      build({
        outfile: join('dist', file),
        bundle: true,
        format: 'esm',
        target: 'es2022',
        minify: true,
        loader: { '.css': 'text' },
        define: { BUILD_ID: JSON.stringify(id) },
        plugins: [goRuntime],
        ...options,
      }),
    ),
]);
