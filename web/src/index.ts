export type * from './api/participants.js';
export type * from './api/reports.js';
export type * from './api/saves.js';
export { PartialRestoreError, SaveError } from './errors.js';
export { openSaves } from './saves.js';
export { state } from './state.js';
