// What a lesson is, and the few words that lessons are written in.

import { type Participant, type Report, SaveError, type Section, type SectionStatus } from 'savestone';
import type { Scratch } from './scratch.js';

export const SLOT = 'lesson';

/** Awaits an operation and shows its report under a label, whether it succeeds or not. */
export type Step = (label: string, operation: Promise<Report>) => Promise<Report>;

export interface Lesson {
  title: string;
  setting: string;
  advice: string;
  /** Returns what happened, worded from the reports and from the state that the participants ended in. */
  run(scratch: Scratch, step: Step): Promise<string>;
}

/** A participant that saves `value` and restores into it. */
export function holder<T>(key: string, value: T, options: Partial<Participant<T>> = {}) {
  const held: Participant<T> & { value: T } = {
    key,
    value,
    capture: () => held.value,
    restore(data) {
      held.value = data;
    },
    ...options,
  };
  return held;
}

export const keys = (sections: Pick<Section, 'key'>[]) => sections.map(({ key }) => key).join(', ') || 'nothing';

export const keysWith = (report: Report, status: SectionStatus) =>
  keys(report.sections.filter((section) => section.status === status));

export async function refusal(operation: Promise<Report>): Promise<SaveError> {
  try {
    await operation;
  } catch (error) {
    if (error instanceof SaveError) return error;
    throw error;
  }
  throw new Error('the operation succeeded, though the lesson expects a refusal');
}
