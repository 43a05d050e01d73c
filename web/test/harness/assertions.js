// Assertions that run in the page, where values keep the types that would not survive the trip to Node.

const show = (value) =>
  typeof value === 'object' && value !== null
    ? JSON.stringify(value, (_, part) => (typeof part === 'bigint' ? `${part}n` : part)).slice(0, 400)
    : `${typeof value} ${Object.is(value, -0) ? '-0' : String(value).slice(0, 400)}`;

/** The parts of an object that a property walk does not reach. */
function contents(value) {
  if (value instanceof Map || value instanceof Set) return [...value];
  if (value instanceof Date) return value.getTime();
  if (value instanceof RegExp) return [String(value), value.lastIndex];
  if (value instanceof ArrayBuffer) return new Uint8Array(value).join();
  if (ArrayBuffer.isView(value)) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength).join();
  return Array.isArray(value) ? value.length : undefined;
}

/** Deep equality that tells -0 from 0, a hole from undefined, and one class from another. */
export function same(actual, expected, path = 'value') {
  if (Object.is(actual, expected)) return;
  const differ = () => new Error(`${path} is ${show(actual)}, expected ${show(expected)}`);
  if (typeof actual !== 'object' || typeof expected !== 'object' || !actual || !expected) throw differ();
  if (Object.getPrototypeOf(actual) !== Object.getPrototypeOf(expected)) throw differ();
  if (!Array.isArray(actual)) same(contents(actual), contents(expected), path);
  else if (actual.length !== expected.length) throw differ();
  if (ArrayBuffer.isView(actual)) return;
  const keys = Object.keys(expected);
  if (Object.keys(actual).length !== keys.length || !keys.every((key) => Object.hasOwn(actual, key))) throw differ();
  for (const key of keys) same(actual[key], expected[key], `${path}.${key}`);
}

export function check(condition, message = 'the check failed') {
  if (!condition) throw new Error(String(message));
}

export function matches(text, pattern) {
  check(pattern.test(String(text)), `${pattern} does not match: ${text}`);
}

/** Expects a promise to reject, or a function to throw, a SaveError with this code. Returns the error. */
export async function fails(work, code, pattern = /./) {
  let result;
  try {
    result = await (typeof work === 'function' ? work() : work);
  } catch (error) {
    check(error.name === 'SaveError' && error.code === code, `expected ${code}, got ${error.code}: ${error.message}`);
    matches(error.message, pattern);
    return error;
  }
  throw new Error(`expected ${code}, but it succeeded: ${result}`);
}

/** Each section's status in a report, by key. */
export const statuses = (report) => Object.fromEntries(report.sections.map(({ key, status }) => [key, status]));
