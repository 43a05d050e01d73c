// Writes the type declarations of the package's entry points.

import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { promisify } from 'node:util';

/** `entries` maps a name in dist/ to its source file. Only the files that an entry's types refer to are kept. */
export async function writeDeclarations(entries: Record<string, string>): Promise<void> {
  const scratch = mkdtempSync(join(tmpdir(), 'savestone-types-'));
  try {
    // Checking is the job of `make lint`.
    const compilerOptions = {
      noEmit: false,
      noCheck: true,
      declaration: true,
      emitDeclarationOnly: true,
      types: [],
      rootDir: resolve('web/src'),
      outDir: scratch,
    };
    const project = join(scratch, 'tsconfig.json');
    const include = [resolve('web/src/**/*.ts')];
    const exclude = [resolve('web/src/cli')];
    writeFileSync(project, JSON.stringify({ extends: resolve('tsconfig.json'), compilerOptions, include, exclude }));
    await promisify(execFile)('node_modules/.bin/tsc', ['-p', project]);

    const needed = new Set<string>();
    for (const [name, source] of Object.entries(entries)) {
      const module = relative('web/src', source).replace(/\.ts$/, '');
      writeFileSync(join('dist', `${name}.d.ts`), `export * from './types/${module}.js';\n`);
      needed.add(module);
    }
    for (const module of needed) {
      const text = readFileSync(join(scratch, `${module}.d.ts`), 'utf8');
      for (const [, path = ''] of text.matchAll(/(?:from |import[ (])['"](\.[^'"]*)\.js['"]/g)) {
        needed.add(join(dirname(module), path));
      }
      mkdirSync(join('dist/types', dirname(module)), { recursive: true });
      writeFileSync(join('dist/types', `${module}.d.ts`), text);
    }
  } finally {
    rmSync(scratch, { recursive: true });
  }
}
