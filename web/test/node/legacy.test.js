import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { deflateSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import LZString from 'lz-string';
import { decodeLegacy } from '../../../dist/legacy.js';

const state = {
  name: 'Zoë 勇者 🐉',
  gold: 1e21,
  bag: Array.from({ length: 60 }, (_, i) => ({ item: `ore?${i * i}>` })),
};
const json = JSON.stringify(state);
const base64 = (content) => Buffer.from(content).toString('base64');

const encodings = {
  JSON: (text) => text,
  base64,
  'URL-safe base64': (text) => Buffer.from(text).toString('base64url'),
  'URL escapes': encodeURIComponent,
  'URL escapes in base64': (text) => btoa(encodeURIComponent(text)),
  'the escapes of escape()': escape,
  'lz-string base64': LZString.compressToBase64,
  'lz-string UTF-16': LZString.compressToUTF16,
  'lz-string URI': LZString.compressToEncodedURIComponent,
  'lz-string raw': LZString.compress,
  gzip: gzipSync,
  zlib: deflateSync,
  'gzip in base64': (text) => base64(gzipSync(text)),
  'zlib in base64': (text) => base64(deflateSync(text)),
  'zlib as a binary string': (text) => deflateSync(text).toString('latin1'),
  'base64 in lz-string': (text) => LZString.compressToBase64(JSON.stringify(base64(text))),
};

for (const [name, encode] of Object.entries(encodings)) {
  test(`an old save in ${name} decodes`, async () => {
    assert.deepEqual(await decodeLegacy(encode(json)), state);
    const saves = fc.dictionary(fc.string({ unit: 'binary' }), fc.jsonValue()).map(JSON.stringify);
    await fc.assert(
      fc.asyncProperty(saves, async (text) => assert.deepEqual(await decodeLegacy(encode(text)), JSON.parse(text))),
      { seed: 6, numRuns: 40 },
    );
  });

  test(`an old save in ${name} is refused when cut off`, async () => {
    const whole = encode(json);
    const code = /gzip|zlib/.test(name) ? 'corrupt' : 'truncated';
    for (const part of [0.3, 0.5, 0.7, 0.9]) {
      await assert.rejects(decodeLegacy(whole.slice(0, whole.length * part)), { code });
    }
  });

  test(`an old save in ${name} is held to maxBytes`, async () => {
    const source = encode(JSON.stringify(['a'.repeat(50_000)]));
    await assert.rejects(decodeLegacy(source, { maxBytes: 50_000 }), { code: 'too-large' });
  });
}

test('a compressed save of exactly maxBytes is accepted', async () => {
  const text = JSON.stringify(['ab'.repeat(5000)]);
  for (const source of [gzipSync(text), LZString.compressToBase64(text), LZString.compressToUTF16(text)]) {
    assert.deepEqual(await decodeLegacy(source, { maxBytes: text.length }), JSON.parse(text));
    await assert.rejects(decodeLegacy(source, { maxBytes: text.length - 1 }), { code: 'too-large' });
  }
});

test('an old save survives wrapping, quotes and the encoding of its file', async () => {
  for (const name of ['base64', 'lz-string base64', 'lz-string URI', 'gzip in base64', 'lz-string UTF-16']) {
    const text = encodings[name](json);
    const utf16 = Buffer.from(`\ufeff${text}\r\n`, 'utf16le');
    const passedOn = [`${text.replace(/.{76}/g, '$&\r\n')}\n`, JSON.stringify(text), `\ufeff ${text}`, text.trim()];
    for (const source of [...passedOn, new Blob([text]), utf16, Buffer.from(utf16).swap16()]) {
      assert.deepEqual(await decodeLegacy(source), state, name);
    }
  }
  assert.deepEqual(await decodeLegacy(encodings['lz-string URI'](json).replaceAll('+', ' ')), state);
});

test('what btoa made of Latin-1 text comes back unchanged', async () => {
  const latin = { name: 'Zoë \u0080\u009f' };
  assert.deepEqual(await decodeLegacy(btoa(JSON.stringify(latin))), latin);
});

test('an old save that is one number or one string stays so', async () => {
  for (const value of [1234, 'level one', '1234', 'MTIz', 'Nice']) {
    assert.equal(await decodeLegacy(JSON.stringify(value)), value);
  }
});

test('what is no old save is refused by name', async () => {
  for (const source of ['', ' ', 'undefined', '[object Object]', 'hello there', '<html>', new Uint8Array(64)]) {
    await assert.rejects(decodeLegacy(source), { name: 'SaveError', code: 'not-a-save' });
  }
  await assert.rejects(decodeLegacy('{"gold":NaN}'), { code: 'corrupt' });
  await assert.rejects(decodeLegacy(null), { code: 'invalid-argument' });
  await assert.rejects(decodeLegacy('{}', { maxbytes: 1 }), { code: 'invalid-argument', message: /maxbytes/ });
});

test('a damaged old save gives a value or a SaveError', async () => {
  const sources = Object.values(encodings).map((encode) => Buffer.from(encode(json)));
  const damage = fc.tuple(fc.constantFrom(...sources), fc.nat(), fc.nat(255));
  const check = async ([source, at, byte]) => {
    const bytes = new Uint8Array(source);
    bytes[at % bytes.length] = byte;
    await decodeLegacy(bytes).catch((error) => assert.equal(error.name, 'SaveError'));
  };
  await fc.assert(fc.asyncProperty(damage, check), { seed: 6, numRuns: 300 });
});

/** lz-string for "[" repeated: each code names the entry being defined, so n codes give n²/2 characters. */
function lzBomb(codes) {
  const field = (value, width) => [...value.toString(2).padStart(width, '0')].reverse().join('');
  let bits = field(0, 2) + field('['.charCodeAt(0), 8);
  for (let code = 4; code <= codes; code++) bits += field(code < codes ? code : 2, code.toString(2).length);
  return Buffer.from(`${bits}0000000`.match(/.{8}/g).map((byte) => Number.parseInt(byte, 2))).toString('base64');
}

test('a decompression bomb is refused in bounded memory', () => {
  assert.equal(LZString.decompressFromBase64(lzBomb(10)), '['.repeat(28));
  const script = `
    import { readFileSync } from 'node:fs';
    import { decodeLegacy } from '${new URL('../../../dist/legacy.js', import.meta.url)}';
    const before = process.memoryUsage.rss();
    const code = await decodeLegacy(readFileSync(0), { maxBytes: 2 ** 22 }).catch((error) => error.code);
    console.log(JSON.stringify({ code, grown: process.memoryUsage.rss() - before }));`;
  // 5 GB and 1 GB.
  for (const input of [lzBomb(100_000), Buffer.concat(Array(1000).fill(gzipSync(Buffer.alloc(2 ** 20))))]) {
    const { code, grown } = JSON.parse(
      execFileSync(process.execPath, ['--input-type=module', '-e', script], { input }),
    );
    assert.equal(code, 'too-large');
    assert.ok(grown < 100 * 2 ** 20, `memory grew by ${grown} bytes`);
  }
});

const folder = process.env.SAVES_DIR;
test('each NAME.txt in SAVES_DIR decodes to NAME.json', { skip: !folder && 'SAVES_DIR is not set' }, async () => {
  const names = readdirSync(folder).filter((name) => name.endsWith('.txt'));
  assert.ok(names.length);
  for (const name of names) {
    const expected = JSON.parse(readFileSync(join(folder, name.replace(/txt$/, 'json')), 'utf8'));
    assert.deepEqual(await decodeLegacy(readFileSync(join(folder, name), 'utf8')), expected, name);
    assert.deepEqual(await decodeLegacy(readFileSync(join(folder, name))), expected, name);
  }
});
