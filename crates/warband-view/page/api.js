// The server's API: its requests, and the types of its answers.

import { Frame } from "./frame.js";

/** @typedef {[number, number]} Point */
/** @typedef {number | string} Id */
/** @typedef {{target: Id | null, item: Id | null, place: Point | null, amount: number | null, amount_is?: string | null}} Context */
/** @typedef {null | boolean | number | string | unknown[] | {[key: string]: unknown}} Json */

/**
 * @typedef {object} Status what holds for a whole run
 * @property {number} version changes when the files are loaded again
 * @property {string | null} error what is wrong with the files now
 * @property {string} name
 * @property {string} description
 * @property {string} seed
 * @property {number} rate ticks a second
 * @property {number} ticks how long it runs at most
 * @property {Point} size
 * @property {[string, Point][]} places
 * @property {string[]} influences
 * @property {string[]} actions
 * @property {string[]} orders
 */

/**
 * @typedef {object} Factor
 * @property {string} text
 * @property {number | null} input
 * @property {number} lo_mark
 * @property {number} hi_mark
 * @property {string} curve
 * @property {number} output
 * @property {number} running the score so far
 * @property {boolean} latched
 * @property {number[]} samples outputs from one mark to the other
 */

/** @typedef {{priority: number, factors: Factor[], score: number}} Breakdown */
/** @typedef {{action: string, context: Context, offered_by: string, running_since: number | null, breakdown: Breakdown, standing: string | object, verdict: string}} Candidate */
/** @typedef {{channel: string, depth: number, candidates: Candidate[], count: number}} Contest */
/** @typedef {{goal: string, context: Context, score: number, breakdown: Breakdown | null, standing: string, verdict: string, plan: string[], step: number | null, cost: number | null}} Goal */
/** @typedef {{order: string, issuer: Id | null, context: Context, priority: number, state: string, since: number}} Order */
/** @typedef {{of: Id, position: Point | null, age: number, confidence: number, sensed: boolean, known: Record<string, Json>}} Memory */
/**
 * @typedef {object} Production
 * @property {string | null} saving_for
 * @property {{product: string, by: Id, since: number}[]} making
 * @property {{product: string, want: string, for: string | null, waits_on: string}[]} waiting
 * @property {{resource: string, stock: number, free: number, short: number, income: number | null, workers: number | null}[]} resources
 */
/** @typedef {{action: string, title: string, channel: string, depth: number, start: number, stop: number, outcome: string | null, reason: string | null}} Span */
/** @typedef {{tick: number, what: string, subject: string, title: string, why: string | null}} Notice */
/** @typedef {{action: string, leaf: string, why: string, tick: number, count: number}} Failure */

/**
 * @typedef {object} Explanation
 * @property {string} kind
 * @property {boolean} thinks
 * @property {Contest[]} contests
 * @property {Goal[]} goals
 * @property {Order[]} orders
 * @property {Id[]} superiors
 * @property {string[][]} active
 * @property {Failure[]} failures
 * @property {{memory?: Memory[], production?: Production} & Record<string, Json>} parts
 */

/**
 * @typedef {object} EntityDetails one entity at one tick
 * @property {number} version
 * @property {Id | null} agent null if nobody has had the key that was asked for
 * @property {string | null} key finds it again after the files have changed
 * @property {number} tick
 * @property {boolean} present
 * @property {number | null} comes_at the first tick that it is there for, if the run has got so far
 * @property {number | null} gone_at the last, if that has passed
 * @property {[string, string][]} attributes
 * @property {Explanation | null} explanation
 * @property {string | null} why_not
 * @property {Id[]} members the first of them
 * @property {number} headcount
 * @property {{start: number, stop: number, spans: Span[], notices: Notice[]}} history
 * @property {Record<string, string>} names by id
 */

/** @typedef {Record<string, string | number | null | undefined>} Query */

/** Each open page has a game of its own on the server, which this number names. */
const TAB = crypto.getRandomValues(new Uint32Array(1))[0];

/** The server was reached, and refused the request. */
export class Refusal extends Error {}

/**
 * @param {string} path
 * @param {Query} query
 */
async function ask(path, query) {
  const given = Object.entries({ ...query, tab: TAB }).flatMap(([key, value]) => (value === null || value === undefined ? [] : [[key, String(value)]]));
  const response = await fetch(`api/${path}?${new URLSearchParams(given)}`);
  if (!response.ok) throw new Refusal(await response.text());
  return response;
}

/** @returns {Promise<Status>} */
export const fetchStatus = async () => (await ask("status", {})).json();

/** @param {Query} query */
export const fetchFrame = async (query) => new Frame(await (await ask("frame", query)).arrayBuffer());

/**
 * @param {Query} query
 * @returns {Promise<EntityDetails | null>} null if the server has yet to reach the tick
 */
export const fetchDetails = async (query) => (await ask("agent", query)).json();
