// The measurements as Markdown, for docs/performance.md.

import { type Measure, median, milliseconds, percentile, size, table } from './figures.js';
import {
  type BuiltInWorkload,
  builtInWorkloads,
  type ContenderName,
  type ContenderResult,
  contenders,
  type Sample,
  type StartupResult,
  type StartupStep,
  type Stored,
  type WorkloadResult,
} from './results.js';

export const titleOf = (name: string) =>
  Object.hasOwn(builtInWorkloads, name) ? builtInWorkloads[name as BuiltInWorkload] : name;

/** The median and, where there is more than one sample, the 95th percentile. */
function spread(samples: Sample[], measure: Measure): string {
  const print = measure === 'missedFrames' ? (frames: number) => String(Math.round(frames)) : milliseconds;
  const [middle, high] = [median(samples, measure), percentile(samples, measure, 0.95)];
  if (middle === undefined || high === undefined) return '';
  return samples.length > 1 ? `${print(middle)} (${print(high)})` : print(middle);
}

function storedCell({ generation, total, estimated }: Stored): string {
  return `${estimated ? '≈ ' : ''}${size(generation)}${total ? ` (${size(total)})` : ''}`;
}

function cells({ saves, loads, stored, heap, wasmMemory, failure }: ContenderResult): string[] {
  if (failure) return [failure];
  return [
    spread(saves, 'longestTask'),
    spread(saves, 'missedFrames'),
    spread(saves, 'elapsed'),
    spread(loads, 'elapsed'),
    spread(loads, 'longestTask'),
    stored ? storedCell(stored) : '',
    heap ? [heap.save, heap.load].flatMap((bytes) => (bytes === undefined ? [] : size(bytes))).join(' / ') : '',
    wasmMemory ? size(wasmMemory) : '',
    `${saves.length} / ${loads.length}`,
  ];
}

export function workloadTable(workloads: WorkloadResult[]): string {
  return table(
    [
      'Workload',
      'Contender',
      'Save: longest task',
      'Frames missed',
      'Until committed',
      'Load',
      'Load: longest task',
      'Stored (with history)',
      'Heap: save / load',
      'WebAssembly',
      'Saves / loads',
    ],
    workloads.flatMap((workload) =>
      Object.entries(workload.contenders).map(([name, result], index) => [
        [`**${titleOf(workload.name)}**`, `${size(workload.jsonBytes)} of JSON`][index] ?? '',
        contenders[name as ContenderName],
        ...cells(result),
      ]),
    ),
  );
}

const startupSteps: Record<StartupStep, string> = {
  coldOpen: 'First visit: `openSaves`',
  coldSave: 'First visit: first save',
  cachedOpen: 'Next visit: `openSaves`',
  cachedLoad: 'Next visit: first load',
  cachedSave: 'Next visit: first save',
};

export function startupTable(startup: StartupResult): string {
  return table(
    ['Start-up, 200 KB of state', 'Contender', 'Time', 'Longest task', 'Frames missed'],
    Object.entries(startupSteps).flatMap(([step, title]) =>
      Object.entries(startup)
        // The peer has nothing to open: its database opens within its first save or load.
        .filter(([name]) => name === 'savestone' || !step.endsWith('Open'))
        .map(([name, steps], index) => [
          index === 0 ? title : '',
          contenders[name as ContenderName],
          ...(['elapsed', 'longestTask', 'missedFrames'] as const).map((m) => spread(steps[step as StartupStep], m)),
        ]),
    ),
  );
}
