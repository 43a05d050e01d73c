// Shows a decoded value. Levels open on demand and a page at a time, so a huge or cyclic save costs only what is looked at.

import { button, type Child, disclosure, element } from './elements.js';

const PAGE = 100;
const SHORT_STRING = 120;

function* entries(value: object): Generator<[string, unknown]> {
  if (value instanceof ArrayBuffer) yield* entries(new Uint8Array(value));
  else if (value instanceof DataView) yield* entries(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
  else if (value instanceof Map || value instanceof Set || ArrayBuffer.isView(value)) {
    let index = 0;
    for (const item of value as Iterable<unknown>) {
      yield [
        `${index++}`,
        value instanceof Map ? { key: (item as unknown[])[0], value: (item as unknown[])[1] } : item,
      ];
    }
  } else yield* Object.entries(value);
}

function brief(value: unknown, nested = false): string {
  if (typeof value === 'string') return `"${value.slice(0, SHORT_STRING)}${value.length > SHORT_STRING ? '…' : ''}"`;
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value !== 'object' || value === null || value instanceof RegExp)
    return Object.is(value, -0) ? '-0' : String(value);
  if (value instanceof Date) return value.toJSON() ?? 'Invalid Date';
  const kind = Object.prototype.toString.call(value).slice(8, -1);
  if (Array.isArray(value)) return `Array(${value.length})`;
  if (value instanceof Map || value instanceof Set) return `${kind}(${value.size})`;
  if (value instanceof ArrayBuffer || ArrayBuffer.isView(value)) return `${kind}, ${value.byteLength} bytes`;
  if (nested) return '{…}';
  const keys = Object.keys(value);
  const fields = keys.slice(0, 3).map((key) => `${key}: ${brief((value as Record<string, unknown>)[key], true)}`);
  return `{${fields.join(', ').slice(0, SHORT_STRING)}${keys.length > 3 ? ', …' : ''}}`;
}

function page(rest: Iterator<[string, unknown]>): HTMLElement[] {
  const rows: HTMLElement[] = [];
  while (rows.length < PAGE) {
    const next = rest.next();
    if (next.done) return rows;
    rows.push(valueTree(...next.value));
  }
  const more = button('Show more', () => {
    const added = Object.assign(element('div', '', ...page(rest)), { tabIndex: -1 });
    more.replaceWith(added);
    added.focus({ preventScroll: true });
  });
  return [...rows, more];
}

export function valueTree(name: string, value: unknown): HTMLElement {
  const label: Child[] = [element('span', 'name', name), ' ', element('span', typeof value, brief(value))];
  if (typeof value === 'string' && value.length > SHORT_STRING) return disclosure(label, () => [value]);
  const opens = typeof value === 'object' && value !== null && !(value instanceof Date || value instanceof RegExp);
  return opens ? disclosure(label, () => page(entries(value))) : element('p', 'leaf', ...label);
}
