// What the workbench's routes answer with. There is no code here.

/** @typedef {{rate: number, low: number, high: number}} Rate */

/** @typedef {{win_rates: Record<string, Rate>, draw_rate: Rate, mean_length: number}} Side */

/**
 * @typedef {object} Trial
 * @property {"running" | "done" | "cancelled" | "out_of_time" | "failed"} state
 * @property {number} played
 * @property {number} seeds
 * @property {boolean} stale
 * @property {string | null} problem
 * @property {string} [time_unit]
 * @property {Side} [before]
 * @property {Side} [after]
 * @property {Record<string, Rate>} [changes]
 */

/** @typedef {{path: string, value: string, was: unknown, trial: Trial | null}} Change */

/**
 * @typedef {object} Overview
 * @property {string} [done]
 * @property {string[]} packs
 * @property {string | null} read_only
 * @property {Change[]} changes
 * @property {boolean} board_edited
 * @property {string[]} history
 */

/** @typedef {{file: string, line: number, op: string, value: unknown, text: string}} Origin */

/** @typedef {{path: string, value: number | number[], steps: Origin[]}} Tunable */

export {};
