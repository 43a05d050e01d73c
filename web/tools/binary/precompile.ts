// Lets the page have a function compiled without running it. web/src/engine/precompile.ts is the other side.
//
// Every Go function takes the number of the block at which to resume, which is never negative. Each gains a first
// instruction that returns at once if it is, and the module gains an export that makes such a call.

import { END, I32_CONST, join, leb, type Module, Reader, SECTION, sized } from './encoding.js';

const [LOCAL_GET, LESS, BRANCH_IF, DROP, CALL_INDIRECT, MINUS_ONE] = [0x20, 0x48, 0x0d, 0x1a, 0x11, 0x7f];
/** The type of a Go function, (i32) → i32, is the module's first. */
const GO_TYPE = 0;

const returnIfNegative = [I32_CONST, 0, LOCAL_GET, 0, I32_CONST, 0, LESS, BRANCH_IF, 0, DROP];
const callWithMinusOne = [0, I32_CONST, MINUS_ONE, LOCAL_GET, 0, CALL_INDIRECT, GO_TYPE, 0, END];

/** Code that a running game does not reach, or that has run by the time the module is ready. */
const needless =
  /\.init(\.|$)|^(os|syscall|time|io_fs|internal_(poll|bisect|godebug|fmtsort))\.|[tT]race|[pP]rof|ultra/;

function functionNames(module: Module): Map<number, string> {
  const reader = new Reader(module.custom('name')?.bytes ?? new Uint8Array());
  reader.text();
  reader.expect(1);
  return new Map(new Reader(reader.sized()).list((names) => [names.number(), names.text()]));
}

/** The function at each place in the table. Go leaves the first few thousand places empty. */
function table(module: Module): (number | undefined)[] {
  const reader = new Reader(module.section(SECTION.element).bytes);
  for (const byte of [1, 0, I32_CONST]) reader.expect(byte);
  const empty = Array.from({ length: reader.number() }, () => undefined);
  reader.expect(END);
  return [...empty, ...reader.list(() => reader.number())];
}

function append(module: Module, id: number, entry: Uint8Array | number[]): void {
  const reader = new Reader(module.section(id).bytes);
  module.section(id).bytes = join([leb(reader.number() + 1), reader.rest(), entry]);
}

function guarded(body: Uint8Array): Uint8Array {
  const reader = new Reader(body);
  reader.list((locals) => [locals.number(), locals.number()]);
  return join([body.subarray(0, reader.at), returnIfNegative, reader.rest()]);
}

export function addPrecompile(module: Module): void {
  const imported = new Reader(module.section(SECTION.import).bytes).number();
  const types = new Reader(module.section(SECTION.function).bytes).list((reader) => reader.number());
  const names = functionNames(module);
  const wanted = types.map((type, i) => type === GO_TYPE && !needless.test(names.get(imported + i) ?? ''));

  const code = module.section(SECTION.code);
  const bodies = new Reader(code.bytes).list((reader) => reader.sized());
  code.bytes = join([leb(bodies.length), ...bodies.map((body, i) => sized(wanted[i] ? guarded(body) : body))]);

  const name = sized(Buffer.from('precompile'));
  append(module, SECTION.function, [GO_TYPE]);
  append(module, SECTION.code, sized(Uint8Array.from(callWithMinusOne)));
  append(module, SECTION.export, join([name, [0, ...leb(imported + bodies.length)]]));
  // A byte for each place in the table: 1 if it may be given to the export.
  const places = table(module).map((index) => (index !== undefined && wanted[index - imported] ? 1 : 0));
  module.sections.push({ id: SECTION.custom, bytes: join([name, places]) });
}
