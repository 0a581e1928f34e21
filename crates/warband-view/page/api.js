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
 * @property {"scenario" | "recording" | "live"} source
 * @property {[string, Point][]} places
 * @property {string[]} influences
 * @property {string[]} actions
 * @property {string[]} orders
 * @property {{revision: number, typed: [name: string, text: string][], has_files: boolean}} edits
 * @property {{state: "not_asked" | "waiting" | "done" | "refused", tick?: number, error?: string} | null} swap of a running game's specs
 */

/** @typedef {{agent: Id, who: string, thinks: boolean, channel: string, depth: number, was: string | null, would_be: string | null}} Change */
/** @typedef {{tick: number, agents: number, changes: Change[], change_count: number, unknown: [Id, string][], unknown_count: number}} Changes */
/** @typedef {Changes | {tick: number, error: string}} WhatIf what the edits would change in a tick, or their errors */

/**
 * @typedef {object} Factor
 * @property {string} text
 * @property {number | null} input
 * @property {number} lo_mark
 * @property {number} hi_mark
 * @property {string} curve
 * @property {number | null} output null, as any score may be, if a recording lacks what it depends on
 * @property {number | null} running the score so far
 * @property {boolean} [unknown]
 * @property {boolean} latched
 * @property {number[]} samples outputs from one mark to the other
 */

/** @typedef {{priority: number, factors: Factor[], score: number | null}} Breakdown */
/** @typedef {{action: string, context: Context, offered_by: string, running_since: number | null, breakdown: Breakdown, standing: string | object, verdict: string}} Candidate */
/** @typedef {{channel: string, depth: number, candidates: Candidate[], count: number}} Contest */
/** @typedef {{goal: string, context: Context, score: number | null, breakdown: Breakdown | null, standing: string, verdict: string, plan: string[], step: number | null, cost: number | null}} Goal */
/** @typedef {{order: string, issuer: Id | null, context: Context, priority: number, state: string, since: number}} Order */
/** @typedef {{of: Id, position: Point | null, age: number, confidence: number, sensed: boolean, known: Record<string, Json>}} Memory */
/**
 * @typedef {object} Production
 * @property {string | null} saving_for
 * @property {{product: string, by: Id, since: number}[]} making
 * @property {string[] | null} build_order
 * @property {string | null} no_build_order
 * @property {{product: string, want: string | null, for: string | null, waits_on: string}[]} waiting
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
 * @property {string | null} unknown some of the values that it needs and a recording lacks
 * @property {{memory?: Memory[] | "unknown", production?: Production | "unknown"} & Record<string, Json>} parts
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
 * @property {[string, string | null][]} attributes null is unknown
 * @property {boolean} edited whether the decision is that of the edited specs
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

/** Whether a request failed because nothing answered it. @param {unknown} error */
export const isUnanswered = (error) => error instanceof TypeError || error instanceof DOMException;

/** Milliseconds to wait for a running game. One that has dropped its viewer keeps the connections open, and never answers. */
const LIVE_TIMEOUT = 8000;

/**
 * @param {string} path
 * @param {Query} query
 * @param {RequestInit} [request]
 */
async function ask(path, query, request) {
  const given = Object.entries({ ...query, tab: TAB }).flatMap(([key, value]) => (value === null || value === undefined ? [] : [[key, String(value)]]));
  const signal = document.body.dataset.source === "live" ? AbortSignal.timeout(LIVE_TIMEOUT) : null;
  const response = await fetch(`api/${path}?${new URLSearchParams(given)}`, { ...request, signal });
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

/** @returns {Promise<[section: string, name: string, text: string][]>} */
export const fetchDefinitions = async () => (await ask("definitions", {})).json();

/** It is about the tick of the last frame. @returns {Promise<WhatIf>} */
export const fetchWhatIf = async () => (await ask("what-if", {})).json();

/** @type {(name: string, text: string) => Promise<Status>} an empty text takes the edit back */
export const sendEdit = async (name, body) => (await ask("edit", { name }, { method: "POST", body })).json();

/** @returns {Promise<Status>} */
export const askForSwap = async () => (await ask("swap", {}, { method: "POST" })).json();
