// A save comes from a stranger, so nothing in it may act on the terminal.

const unsafe = /(?!\n)[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

/** Escapes every control character but the line feed. JSON stays valid and keeps its meaning. */
export function safe(text: string): string {
  return text.replace(unsafe, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** For a name or a message that must not pass for several lines of output. */
export function oneLine(text: string): string {
  return safe(text).replaceAll('\n', '\\n');
}

export function brief(value: unknown): string {
  const text = JSON.stringify(value);
  return text.length > 100 ? `${text.slice(0, 99)}…` : text;
}

export function table(rows: (string | number)[][]): string {
  const cells = rows.map((row) => row.map((cell) => oneLine(String(cell))));
  const widths = cells[0]?.map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0))) ?? [];
  const line = (row: string[]) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ');
  return cells.map((row) => line(row).trimEnd()).join('\n');
}
