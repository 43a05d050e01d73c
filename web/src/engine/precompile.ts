// Chromium compiles each WebAssembly function at its first call, so a first save or a first garbage collection
// would stall for hundreds of them in one task. This has them compiled beforehand, while the page is idle.
// web/tools/binary/precompile.ts is the other side.

const SLICE_MS = 2;

/** How far each module has got. Its instances share their code. */
const reached = new WeakMap<WebAssembly.Module, number>();

export function precompile(
  module: WebAssembly.Module,
  instance: WebAssembly.Instance,
  engine: { readonly alive: boolean; readonly busy: boolean },
): void {
  const whenIdle = globalThis.requestIdleCallback;
  const [section] = WebAssembly.Module.customSections(module, 'precompile');
  if (!whenIdle || !section) return;
  const wanted = new Uint8Array(section);
  const compile = instance.exports.precompile as (place: number) => void;

  const step = (idle: IdleDeadline) => {
    if (!engine.alive) return;
    let place = wanted.indexOf(1, reached.get(module));
    // It counts on the browser's clock, since a test may have stopped the page's.
    const floor = Math.max(0, idle.timeRemaining() - SLICE_MS);
    for (; place >= 0 && !engine.busy && idle.timeRemaining() > floor; place = wanted.indexOf(1, place + 1)) {
      compile(place);
      reached.set(module, place + 1);
    }
    if (place >= 0) whenIdle(step);
  };
  whenIdle(step);
}
