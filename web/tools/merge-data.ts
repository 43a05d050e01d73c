// Go's linker cuts a module's data into tens of thousands of segments, to leave out runs of zeros. Zeros compress
// to nearly nothing and the segments' addresses do not, so one segment is a smaller download, and starts sooner.

const DATA_SECTION = 11;
const DATA_COUNT_SECTION = 12;
const [I32_CONST, END] = [0x41, 0x0b];

/** LEB128. The top byte always leaves room for a sign, so it serves for signed and unsigned fields alike. */
function leb(n: number): number[] {
  return n < 0x40 ? [n] : [(n & 0x7f) | 0x80, ...leb(n >>> 7)];
}

class Reader {
  at = 0;
  constructor(readonly bytes: Uint8Array) {}

  number(): number {
    let n = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = this.take(1)[0] ?? 0;
      n += (byte & 0x7f) * 2 ** shift;
      if (byte < 0x80) return n;
    }
  }

  take(length: number): Uint8Array {
    this.at += length;
    return this.bytes.subarray(this.at - length, this.at);
  }

  expect(byte: number): void {
    if (this.take(1)[0] !== byte) throw new Error('the data section is not laid out as Go writes it');
  }
}

function merge(section: Uint8Array): Uint8Array {
  const reader = new Reader(section);
  const segments = Array.from({ length: reader.number() }, () => {
    reader.expect(0);
    reader.expect(I32_CONST);
    const address = reader.number();
    reader.expect(END);
    return { address, data: reader.take(reader.number()) };
  });
  const start = segments.reduce((least, { address }) => Math.min(least, address), Infinity);
  const image = new Uint8Array(
    segments.reduce((most, { address, data }) => Math.max(most, address + data.length), 0) - start,
  );
  for (const { address, data } of segments) image.set(data, address - start);
  return Buffer.concat([Uint8Array.of(1, 0, I32_CONST, ...leb(start), END, ...leb(image.length)), image]);
}

export function mergeData(module: Uint8Array): Uint8Array {
  const reader = new Reader(module);
  const parts = [reader.take(8)];
  while (reader.at < module.length) {
    const id = reader.number();
    if (id === DATA_COUNT_SECTION) throw new Error('the module counts its data segments, so they cannot be merged');
    const found = reader.take(reader.number());
    const section = id === DATA_SECTION ? merge(found) : found;
    parts.push(Uint8Array.of(id, ...leb(section.length)), section);
  }
  return Buffer.concat(parts);
}
