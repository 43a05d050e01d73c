// Collects the licences of the code that is linked into dist/, from the licence files that came with it.

import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Metafile } from 'esbuild';
import { goRoot } from './go-runtime.js';

export interface Component {
  name: string;
  folder: string;
}

/** The Go runtime, and each module that the WebAssembly binary imports. */
export async function goComponents(env: NodeJS.ProcessEnv): Promise<Component[]> {
  const format = '{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}{{end}}{{end}}';
  const { stdout } = await promisify(execFile)('go', ['list', '-deps', '-f', format, './wasm'], { env });
  const modules = [...new Set(stdout.split('\n').filter(Boolean))].sort().map((line) => {
    const [name = '', folder = ''] = line.split('\t');
    return { name, folder };
  });
  return [{ name: 'Go (runtime, standard library and wasm_exec.js)', folder: goRoot }, ...modules];
}

/** The npm packages that esbuild read. */
export function npmComponents(bundles: Metafile[]): Component[] {
  const folders = bundles
    .flatMap(({ inputs }) => Object.keys(inputs))
    .flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
  return [...new Set(folders)].sort().map((folder) => {
    const { name, version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    return { name: `${name} ${version}`, folder };
  });
}

function licenceOf({ name, folder }: Component): string {
  // Packagers move Go's licence out of GOROOT. The Go team's vendored modules carry the same one.
  const places = folder === goRoot ? ['.', '..', 'src/vendor/golang.org/x/crypto'] : ['.'];
  for (const place of places.map((path) => join(folder, path)).filter(existsSync)) {
    const files = readdirSync(place).filter((file) => /^(licen[cs]e|copying|notice)(\.(md|txt))?$/i.test(file));
    if (files.length) return files.map((file) => readFileSync(join(place, file), 'utf8').trim()).join('\n\n');
  }
  throw new Error(`${name} is linked into the build, but ${folder} has no licence file.`);
}

export function notices(components: Component[]): string {
  const rule = '='.repeat(80);
  const entries = components.map((component) => `${rule}\n${component.name}\n${rule}\n\n${licenceOf(component)}\n`);
  return ['The files in this folder contain the following software.\n', ...entries].join('\n');
}
