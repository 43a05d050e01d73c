// The package as a game gets it: installed by npm outside the checkout.

import assert from 'node:assert/strict';
import { hash } from 'node:crypto';
import { cpSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import * as vite from 'vite';
import { launch } from '../../tools/browser.ts';
import { projectRoot, serve } from '../../tools/server.ts';
import { gitUrl, install, otherGoModule, run, tarball, writeFiles } from './projects.js';

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'savestone-package-')));
const [browser, otherGo] = await Promise.all([launch(), otherGoModule(scratch)]);
after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

/** Counts the page's visits in a save. */
const countVisit = `
  const player = { visits: 0 };
  const saves = await openSaves({ game: 'visits' });
  saves.register(state('player', player));
  await saves.load('main');
  player.visits++;
  await saves.save('main');`;
const showVisits = "console.info('visit ' + player.visits);";
const html = (body) => `<!doctype html><link rel="icon" href="data:,">${body}`;
const dist = 'node_modules/savestone/dist';

const files = {
  'index.html': html('<script type="module" src="/main.js"></script>'),
  'main.js': `
    import { openSaves, state } from 'savestone';
    import { decodeLegacy } from 'savestone/legacy';
    import { mountPanel } from 'savestone/panel';
    import { listSlots } from 'savestone/rescue';
    (async () => {
      ${countVisit}
      mountPanel(saves, document.body).unmount();
      if ((await listSlots('visits')).length === (await decodeLegacy('1'))) ${showVisits}
    })();`,
  'pages/module.html': html('<script type="module" src="module.js"></script>'),
  'pages/module.js': `import { openSaves, state } from '../${dist}/savestone.js'; ${countVisit} ${showVisits}`,
  'pages/script.html': html(`<script src="../${dist}/savestone.iife.js"></script><script src="script.js"></script>`),
  'pages/script.js': `
    const { openSaves, state } = Savestone;
    setTimeout(async () => { ${countVisit} ${showVisits} });`,
  'pages/go.html': html('<script src="other/wasm_exec.js"></script><script type="module" src="go.js"></script>'),
  'pages/go.js': `
    const go = new Go();
    go.run((await WebAssembly.instantiateStreaming(fetch('other/other.wasm'), go.importObject)).instance);
    const globals = () => [Go, fs, process, path, Object.keys(globalThis).join()];
    const theirs = globals();
    const { openSaves, state } = await import('../${dist}/savestone.js');
    ${countVisit}
    if (globals().some((value, i) => value !== theirs[i])) throw new Error('the globals changed');
    player.visits = double(player.visits) / 2;
    ${showVisits}`,
  'node.js': `
    import { openSaves, state } from 'savestone';
    const player = { gold: 7n };
    const saves = await openSaves({ game: 'node', storage: 'memory' });
    saves.register(state('player', player));
    await saves.save('main');
    player.gold = 0n;
    await saves.load('main');
    (await import('node:fs')).writeFileSync('main.save', await saves.exportBytes('main'));
    console.log(player.gold);`,
  'typed.ts': `
    import { openSaves, type Report, SaveError, state } from 'savestone';
    import { decodeLegacy } from 'savestone/legacy';
    import { mountPanel } from 'savestone/panel';
    import { readSave } from 'savestone/rescue';
    const saves = await openSaves({ game: 'typed', legacy: async () => readSave(await decodeLegacy('')) });
    saves.register(state('player', { gold: 0 }));
    export const report: Report = await saves.load('main');
    export const full = (error: unknown) => error instanceof SaveError && error.code === 'quota';
    // @ts-expect-error
    await saves.load('main', { mode: 'mix' });
    // @ts-expect-error
    mountPanel({}, document.body);
    // @ts-expect-error
    await readSave(7);
    // @ts-expect-error
    await decodeLegacy(7);`,
};

/** Opens the page twice: the second visit must load what the first saved, with no error and no failed request. */
async function savesAndLoads(url) {
  const context = await browser.createBrowserContext();
  try {
    const page = await context.newPage();
    for (const visit of ['visit 1', 'visit 2']) {
      const shown = new Promise((resolve, reject) => {
        page.on('pageerror', reject);
        page.on('console', (message) => /^(info|error)$/.test(message.type()) && resolve(message.text()));
      });
      assert.equal((await Promise.all([shown, page.goto(url)]))[0], visit);
    }
  } finally {
    await context.close();
  }
}

async function served(options, ...paths) {
  const server = await serve(options);
  try {
    for (const path of paths) await savesAndLoads(server.url + path);
  } finally {
    server.close();
  }
}

const plainPages = ['/pages/module.html', '/pages/script.html'];

/** A hash of each file in the installed package, by path. */
function contents(root) {
  const folder = join(root, 'node_modules/savestone');
  const paths = readdirSync(folder, { recursive: true }).filter((path) => statSync(join(folder, path)).isFile());
  return Object.fromEntries(paths.map((path) => [path, hash('sha256', readFileSync(join(folder, path)))]));
}

describe('installed from npm pack', { timeout: 400_000 }, () => {
  const root = join(scratch, 'packed', 'game');
  const viteOptions = { root, logLevel: 'error' };

  before(async () => {
    await install(root, await tarball(scratch));
    writeFiles(root, files);
    cpSync(otherGo, join(root, 'pages/other'), { recursive: true });
  });

  test('a git URL installs the very same files, so all of these hold for it too', async () => {
    const fromGit = await install(join(scratch, 'cloned'), await gitUrl(scratch));
    assert.deepEqual(contents(fromGit), contents(root));
    writeFiles(fromGit, files);
    assert.equal(await run(fromGit, process.execPath, ['node.js']), '7n\n');
  });

  test("it saves and loads under Vite's dev server", async () => {
    const server = await vite.createServer({ ...viteOptions, server: { host: '127.0.0.1', port: 0 } });
    await server.listen();
    await savesAndLoads(server.resolvedUrls.local[0]).finally(() => server.close());
  });

  test('it saves and loads in a Vite build, which warns of nothing', async () => {
    const warnings = [];
    const warn = (text) => warnings.push(text);
    await vite.build({ ...viteOptions, customLogger: { ...vite.createLogger('error'), warn, warnOnce: warn } });
    assert.deepEqual(warnings, []);
    await served({ root: join(root, 'dist') }, '/');
  });

  test('it saves and loads as a module and from a script tag', () => served({ root }, ...plainPages));

  test('it saves and loads under a sub-path', async () => {
    await vite.build({ ...viteOptions, base: './', build: { outDir: 'portal' } });
    const paths = ['/portal/', ...plainPages].map((path) => `/packed/game${path}`);
    await served({ root: scratch }, ...paths);
  });

  test('it saves and loads with the binary served under a wrong MIME type', () => {
    const intercept = (path, response) => {
      if (path.endsWith('.wasm')) response.setHeader('content-type', 'text/plain');
    };
    return served({ root, intercept }, plainPages[0]);
  });

  test('it saves and loads under a strict CSP', () => {
    const intercept = (_, response) => {
      response.setHeader('content-security-policy', "default-src 'self' 'wasm-unsafe-eval'; img-src data:");
    };
    return served({ root, intercept }, ...plainPages);
  });

  test('it saves and loads beside another Go module', () => served({ root }, '/pages/go.html'));

  test('it saves and loads in Node, and its command reads the export', async () => {
    assert.equal(await run(root, process.execPath, ['node.js']), '7n\n');
    assert.match(await run(root, 'npx', ['--no-install', 'savestone', 'inspect', 'main.save']), /player/);
  });

  test('its types hold under bundler and nodenext resolution', async () => {
    const tsc = join(projectRoot, 'node_modules/.bin/tsc');
    for (const [module, resolution] of [
      ['esnext', 'bundler'],
      ['nodenext', 'nodenext'],
    ]) {
      const flags = ['--noEmit', '--strict', '--target', 'es2022', '--module', module];
      assert.equal(await run(root, tsc, [...flags, '--moduleResolution', resolution, 'typed.ts']), '');
    }
  });

  test('it brings its notices, and no dependency or demo', () => {
    const notices = readFileSync(join(root, dist, 'THIRD-PARTY-NOTICES.txt'), 'utf8');
    for (const name of ['The Go Authors', 'safejs', 'vert', 'Klaus Post', 'lz-string']) {
      assert.ok(notices.includes(name), name);
    }
    assert.deepEqual(
      readdirSync(join(root, 'node_modules')).filter((name) => name[0] !== '.'),
      ['savestone'],
    );
    assert.ok(!readdirSync(join(root, dist)).includes('demo'));
  });
});
