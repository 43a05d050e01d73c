// Savestone's performance targets, judged on medians.

import { median, milliseconds, size, table } from './figures.js';
import { type ContenderName, contenders, type Results, type WorkloadResult } from './results.js';
import { titleOf } from './tables.js';

export interface Verdict {
  target: string;
  workload: string;
  measured: string;
  limit: string;
  met: boolean;
}

type Figure = (workload: WorkloadResult | undefined, name: ContenderName) => number | undefined;

const saveTask: Figure = (workload, name) => median(workload?.contenders[name]?.saves, 'longestTask');
const committed: Figure = (workload, name) => median(workload?.contenders[name]?.saves, 'elapsed');
const loaded: Figure = (workload, name) => median(workload?.contenders[name]?.loads, 'elapsed');
const stored: Figure = (workload, name) => workload?.contenders[name]?.stored?.generation;

const ms = (value: number) => `${milliseconds(value)} ms`;

/** Targets whose contenders did not run are left out. */
export function judge({ workloads, download }: Results): Verdict[] {
  const verdicts: Verdict[] = [];

  function atMost(target: string, workload: string, value: number | undefined, limit: number, print = size) {
    if (value === undefined) return;
    verdicts.push({ target, workload, measured: print(value), limit: print(limit), met: value <= limit });
  }

  for (const workload of workloads) {
    const { name, jsonBytes } = workload;
    const title = titleOf(name);
    const against = (target: string, figure: Figure, peer: ContenderName, factor: number, allowance = 0) => {
      const [ours, theirs] = [figure(workload, 'savestone'), figure(workload, peer)];
      if (ours === undefined || theirs === undefined) return;
      const print = figure === stored ? size : ms;
      verdicts.push({
        target,
        workload: title,
        measured: `${(ours / theirs).toFixed(2)}× (${print(ours)} / ${print(theirs)})`,
        limit: `${factor}× ${contenders[peer]}${allowance ? `, or ${allowance} ms` : ''}`,
        met: ours <= Math.max(factor * theirs, allowance),
      });
    };

    if (name === 'world') atMost('Save: longest task', title, saveTask(workload, 'savestone'), 4, ms);
    else if (name === 'rich') against('Save: longest task', saveTask, 'idb', 1);
    else if (name === 'actors') against('Save: longest task', saveTask, 'floor', 3);
    else against('Save: longest task', saveTask, 'floor', 1.5, 4);

    if (name === 'world') against('Until committed', committed, 'idb', 0.1);
    else if (jsonBytes >= 150e3) against('Until committed', committed, 'gzip', jsonBytes >= 1e6 ? 0.7 : 0.9);

    if (jsonBytes >= 150e3) against('Load', loaded, 'gzip', name === 'actors' ? 3 : 1);
    against('Stored bytes', stored, 'gzip', 1.1);

    const ours = workload.contenders.savestone;
    atMost('WebAssembly memory', title, ours?.wasmMemory, 32e6 + 3 * (ours?.decodedBytes ?? 0));
  }

  const [small, large] = ['1.5mb', '15mb'].map((name) => workloads.find((workload) => workload.name === name));
  for (const [operation, figure] of Object.entries({ save: committed, load: loaded })) {
    const [once, tenfold] = [figure(small, 'savestone'), figure(large, 'savestone')];
    if (once === undefined || tenfold === undefined) continue;
    atMost('Ten times the data', `15 MB / 1.5 MB, ${operation}`, tenfold / once, 12, (n) => `${n.toFixed(1)}×`);
  }

  atMost('Download', 'savestone.wasm, brotli', download?.wasmBrotli, 850e3);
  atMost('Download', 'savestone.js, gzip', download?.scriptGzip, 25e3);
  return verdicts;
}

export function targetTable(verdicts: Verdict[]): string {
  const targets = [...new Set(verdicts.map(({ target }) => target))];
  return table(
    ['Target', 'Workload', 'Measured', 'At most', 'Outcome'],
    targets.flatMap((target) =>
      verdicts
        .filter((verdict) => verdict.target === target)
        .map(({ workload, measured, limit, met }, index) => [
          index === 0 ? target : '',
          workload,
          measured,
          limit,
          met ? 'met' : '**missed**',
        ]),
    ),
  );
}
