// Go has no flag to leave out its line tables, which only stack traces read. Without them a trace still names its
// functions, and has "?:0" for each place. The layout is that of pcHeader and _func in Go's runtime package.

/** The magic number of the layout used since Go 1.20, then padding, the instruction size and the pointer size. */
const SIGNATURE = Buffer.from([0xf1, 0xff, 0xff, 0xff, 0, 0, 1, 8]);
const HEADER = { functionCount: 8, tables: 56, functions: 64 };
const FUNCTION = { stack: 16, files: 20, lines: 24, otherCount: 28, firstLine: 36, others: 44 };

/** A table is pairs of varints, ended by a zero where a pair other than the first would start. */
function endOfTable(image: Buffer, start: number): number {
  let at = start;
  do {
    for (let varints = 0; varints < 2; at++) if (image.readUint8(at) < 0x80) varints++;
  } while (image.readUint8(at) !== 0);
  return at;
}

/** Zeroes the tables in a memory image. Nothing moves, so no address changes. An unknown layout is left alone. */
export function dropLineNumbers(image: Buffer): void {
  const header = image.indexOf(SIGNATURE);
  if (header < 0 || header !== image.lastIndexOf(SIGNATURE)) return;
  const number = (at: number) => image.readUint32LE(at);
  const tables = header + number(header + HEADER.tables);
  const functions = header + number(header + HEADER.functions);

  // The linker stores equal tables once, whatever they are for.
  const unwanted = new Set<number>();
  const needed = new Set([0]);
  for (let i = 0; i < number(header + HEADER.functionCount); i++) {
    const entry = functions + number(functions + 8 * i + 4);
    unwanted.add(number(entry + FUNCTION.files)).add(number(entry + FUNCTION.lines));
    needed.add(number(entry + FUNCTION.stack));
    for (let j = 0; j < number(entry + FUNCTION.otherCount); j++) needed.add(number(entry + FUNCTION.others + 4 * j));
    for (const field of [FUNCTION.files, FUNCTION.lines, FUNCTION.firstLine]) image.writeUint32LE(0, entry + field);
  }
  for (const offset of unwanted) {
    if (!needed.has(offset)) image.fill(0, tables + offset, endOfTable(image, tables + offset));
  }
}
