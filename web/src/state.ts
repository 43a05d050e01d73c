import { participantRules } from './adapter.js';
import type { Participant } from './api/participants.js';
import { check, checkOptions, rule, show } from './arguments.js';
import { describe, invalid, PartialRestoreError } from './errors.js';
import { assign, assignGraph, shapeOf } from './values/assign.js';

/** A participant over one plain object, restored in place. For games that keep all state in one `player`. */
export function state<T extends object>(key: string, target: T, options?: Partial<Participant<T>>): Participant<T> {
  const what = `state(${show(key)})`;
  const changeable = (value: unknown) => shapeOf(value) !== undefined && !Object.isFrozen(value);
  check(`${what}: the target`, target, rule('a plain object, array, Map or Set that is not frozen', changeable));
  const given = checkOptions(what, options, participantRules);
  return {
    key,
    capture: () => target,
    restore(data, { mode }) {
      if (shapeOf(data) !== shapeOf(target))
        throw invalid(`the saved value is ${show(data)}, not the kind that the target is`);
      try {
        (given.graph ? assignGraph : assign)(target, data, mode);
      } catch (cause) {
        throw new PartialRestoreError(describe(cause), { cause });
      }
    },
    ...given,
  };
}
