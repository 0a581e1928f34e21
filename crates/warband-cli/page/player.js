// Keeps time, and fetches what the page should be showing. One request is out at a time, so that a slow run plays slowly
// and builds up no queue.

import { fetchDossier, fetchFrame } from "./api.js";

/** @import { Dossier, Query } from "./api.js" */
/** @import { Frame } from "./frame.js" */

/**
 * @typedef {object} Audience
 * @property {() => Query} frameQuery
 * @property {() => Query | null} dossierQuery null if nobody is selected
 * @property {(frame: Frame) => void} showFrame
 * @property {(dossier: Dossier) => void} showDossier
 * @property {(error: unknown) => void} showFailure
 */

/** Seconds of play by which the clock may lead the picture. */
const LEAD = 0.15;
/** Milliseconds between explanations in play, at least; and that rest as a multiple of what the last one took. */
const DOSSIER_REST = 250;
const DOSSIER_REST_FACTOR = 8;
const RETRY_MS = 1000;

export class Player {
  /** The tick to show. In play it has a fraction. */
  time = 0;
  isPlaying = false;
  /** Ticks a second. */
  pace = 30;
  /** The run's length at most. */
  ticks = Infinity;
  /** @type {Frame | null} */
  frame = null;
  #isBusy = false;
  #isFrameStale = true;
  /** The query that the dossier on show answers, and at which tick of which run. */
  #answered = { question: "", moment: "" };
  #dossierDue = 0;

  /** @param {Audience} audience */
  constructor(audience) {
    this.audience = audience;
  }

  get last() {
    return this.frame?.header.end?.tick ?? this.ticks;
  }

  get wanted() {
    return Math.floor(Math.min(this.time, this.last));
  }

  /** @param {number} tick */
  seek(tick) {
    if (Number.isFinite(tick)) this.time = Math.max(0, Math.min(Math.round(tick), this.last));
    this.#pump();
  }

  /** @param {number} ticks */
  step(ticks) {
    this.isPlaying = false;
    this.seek(this.wanted + ticks);
  }

  toggle() {
    this.isPlaying = !this.isPlaying;
    this.seek(this.isPlaying && this.wanted === this.last ? 0 : this.wanted);
  }

  /** Asks again, because the run or what is wanted of it has changed. */
  refresh() {
    this.#isFrameStale = true;
    this.#pump();
  }

  /** Has the dossier fetched again, because it is no longer on show. */
  forgetDossier() {
    this.#answered.question = "";
  }

  /** @param {number} seconds since this was last called */
  advance(seconds) {
    if (!this.isPlaying || !this.frame) return;
    if (Math.abs(this.time - this.frame.tick) < 2 + this.pace * LEAD) this.time += Math.min(seconds, LEAD) * this.pace;
    if (this.time >= this.last) this.step(0);
    this.#pump();
  }

  async #pump() {
    if (this.#isBusy) return;
    this.#isBusy = true;
    for (let isBehind = true; isBehind; ) {
      try {
        isBehind = (await this.#updateDossier()) || (await this.#updateFrame());
        isBehind ||= this.#isFrameStale || this.frame?.tick !== this.wanted;
      } catch (error) {
        this.isPlaying = false;
        this.#isFrameStale = true;
        this.audience.showFailure(error);
        await new Promise((resume) => setTimeout(resume, RETRY_MS));
      }
    }
    this.#isBusy = false;
  }

  /** Gives whether there was anything to do. */
  async #updateFrame() {
    if (!this.#isFrameStale && this.frame?.tick === this.wanted) return false;
    this.#isFrameStale = false;
    // The files may have changed, and the run be longer now, so the end that was known sets no limit.
    this.frame = await fetchFrame({ ...this.audience.frameQuery(), tick: Math.floor(this.time) });
    this.time = Math.min(this.time, this.last);
    this.audience.showFrame(this.frame);
    return true;
  }

  /** Gives whether there was anything to do. */
  async #updateDossier() {
    const [query, tick, start] = [this.audience.dossierQuery(), this.frame?.tick, performance.now()];
    const [question, moment] = [JSON.stringify(query), `${this.frame?.header.version} ${tick}`];
    const isNew = question !== this.#answered.question;
    const isDue = this.isPlaying ? isNew || start >= this.#dossierDue : tick === this.wanted;
    if (!query || tick === undefined || this.#isFrameStale || !isDue || (!isNew && moment === this.#answered.moment)) return false;
    const dossier = await fetchDossier({ ...query, tick });
    this.#dossierDue = performance.now() + Math.max(DOSSIER_REST, DOSSIER_REST_FACTOR * (performance.now() - start));
    if (!dossier) return (this.#isFrameStale = true);
    this.#answered = { question, moment };
    if (question === JSON.stringify(this.audience.dossierQuery())) this.audience.showDossier(dossier);
    return true;
  }
}
