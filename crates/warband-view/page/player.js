// Keeps time, and fetches what the page should be showing. One request is out at a time, so that a slow run plays slowly
// and builds up no queue.

import { fetchDetails, fetchFrame } from "./api.js";

/** @import { EntityDetails, Query } from "./api.js" */
/** @import { Frame } from "./frame.js" */

/**
 * @typedef {object} PlayerListener
 * @property {() => Query} frameQuery
 * @property {() => Query | null} detailsQuery null if nobody is selected
 * @property {(frame: Frame, before: Frame | null) => void} showFrame
 * @property {(details: EntityDetails) => void} showDetails
 * @property {(error: unknown) => void} showFailure
 */

/** Seconds of play by which the clock may lead the picture. */
const LEAD = 0.15;
/** Milliseconds between explanations in play, at least; and that interval as a multiple of what the last one took. */
const DETAILS_INTERVAL = 250;
const DETAILS_INTERVAL_FACTOR = 8;
const RETRY_MS = 1000;
/** Milliseconds between frames of a running game, and the same while it stands still. */
const LIVE_INTERVAL = 30;
const IDLE_LIVE_INTERVAL = 250;
/** Asks for the latest tick, whichever that is. */
const LATEST = 2 ** 32 - 1;

export class Player {
  /** The tick to show. In play it has a fraction. */
  time = 0;
  isPlaying = false;
  /** Ticks a second. */
  pace = 30;
  /** The run's length at most. */
  ticks = Infinity;
  /** Whether the run is a game that is still going, and whether the page keeps up with it. */
  isLive = false;
  #followsGame = false;
  #liveFrameDue = 0;
  /** @type {Frame | null} */
  frame = null;
  #isBusy = false;
  #isFrameStale = true;
  /** Whether the frame on show was fetched in play, and so lacks the choices of its own tick. */
  #isUndecided = false;
  /** Whether `time` may lie past the end of the run, because an edit has shortened the run since it was chosen. */
  #keepsTime = false;
  /** The query that the details on show answer, and at which tick of which run. */
  #answered = { question: "", moment: "" };
  #detailsDue = 0;

  /** @param {PlayerListener} listener */
  constructor(listener) {
    this.listener = listener;
  }

  get first() {
    return this.frame?.header.recording?.first ?? 0;
  }

  get last() {
    return this.frame?.header.end?.tick ?? Math.max(this.ticks, this.frame?.header.recording?.last ?? 0);
  }

  get followsGame() {
    return this.#followsGame && this.isPlaying;
  }

  /** Keeps up with a running game. */
  followGame() {
    [this.#followsGame, this.isPlaying, this.#keepsTime] = [true, true, false];
    this.refresh();
  }

  get wanted() {
    return Math.floor(Math.min(this.time, this.last));
  }

  /** Whether the frame on show is still far from the tick that is wanted. */
  get isSeeking() {
    return !!this.frame && Math.abs(this.wanted - this.frame.tick) > (this.isPlaying ? 3 + this.pace / 2 : 0);
  }

  /** @param {number} tick */
  seek(tick) {
    this.#keepsTime = this.#followsGame = false;
    if (Number.isFinite(tick)) this.time = Math.max(this.first, Math.min(Math.round(tick), this.last));
    this.#fetchUntilCurrent();
  }

  /** @param {number} ticks */
  step(ticks) {
    this.isPlaying = false;
    this.seek(this.wanted + ticks);
  }

  /** Goes to a tick that may lie past the end of the run, and comes back to it if an edit makes the run longer. @param {number} tick */
  keep(tick) {
    [this.time, this.#keepsTime, this.isPlaying] = [tick, true, false];
    this.refresh();
  }

  /** Stops playing or seeking, at the tick that is on show. */
  stop() {
    this.isPlaying = false;
    this.seek(this.frame?.tick ?? 0);
  }

  toggle() {
    if (this.isSeeking && Math.abs(this.wanted - (this.frame?.tick ?? 0)) > 1) return this.stop();
    this.isPlaying = !this.isPlaying;
    this.seek(this.isPlaying && this.wanted === this.last && !this.isLive ? 0 : this.wanted);
  }

  /** Asks again, because the run or what is wanted of it has changed. */
  refresh() {
    this.#isFrameStale = true;
    this.#fetchUntilCurrent();
  }

  /** Has the details fetched again, because they are no longer on show. */
  forgetDetails() {
    this.#answered.question = "";
  }

  /** @param {number} seconds since this was last called */
  advance(seconds) {
    if (!this.isPlaying || !this.frame) return;
    const mayLead = !this.followsGame && Math.abs(this.time - this.frame.tick) < 2 + this.pace * LEAD;
    if (mayLead) this.time += Math.min(seconds, LEAD) * this.pace;
    if (this.time >= this.last && this.isLive) this.#followsGame = true;
    else if (this.time >= this.last) this.step(0);
    this.#fetchUntilCurrent();
  }

  async #fetchUntilCurrent() {
    if (this.#isBusy) return;
    this.#isBusy = true;
    for (let isBehind = true; isBehind; ) {
      try {
        isBehind = (await this.#updateDetails()) || (await this.#updateFrame());
        isBehind ||= this.#lacksFrame();
      } catch (error) {
        this.isPlaying = this.followsGame;
        this.#isFrameStale = true;
        this.listener.showFailure(error);
        await new Promise((resume) => setTimeout(resume, RETRY_MS));
      }
    }
    this.#isBusy = false;
  }

  #lacksFrame() {
    if (this.followsGame) return this.#isFrameStale || performance.now() >= this.#liveFrameDue;
    return this.#isFrameStale || this.frame?.tick !== this.wanted || (this.#isUndecided && !this.isPlaying);
  }

  /** Gives whether there was anything to do. */
  async #updateFrame() {
    if (!this.#lacksFrame()) return false;
    this.#isFrameStale = false;
    this.#isUndecided = this.isPlaying;
    const before = this.frame;
    // The files may have changed, and the run be longer now, so the end that was known sets no limit.
    const tick = this.followsGame ? LATEST : Math.floor(Math.min(this.time, this.isLive ? this.last : this.ticks));
    this.frame = await fetchFrame({ ...this.listener.frameQuery(), tick, decided: String(!this.isPlaying) });
    this.#liveFrameDue = performance.now() + (before?.tick === this.frame.tick ? IDLE_LIVE_INTERVAL : LIVE_INTERVAL);
    const { recording, aim } = this.frame.header;
    // A recording need not have the tick that was asked for.
    if (this.followsGame) this.time = this.frame.tick;
    else if (recording && aim !== tick && (this.isPlaying || Math.floor(this.time) === tick)) this.time = aim;
    this.#keepsTime ||= !!before && before.header.version !== this.frame.header.version && !this.isPlaying;
    if (!this.#keepsTime) this.time = Math.min(this.time, this.last);
    this.listener.showFrame(this.frame, before);
    return true;
  }

  /** Gives whether there was anything to do. */
  async #updateDetails() {
    const query = this.listener.detailsQuery();
    const tick = this.frame?.tick;
    const start = performance.now();
    const question = JSON.stringify(query);
    const moment = `${this.frame?.header.version} ${tick}`;
    const isNew = question !== this.#answered.question;
    const isDue = this.isPlaying ? isNew || start >= this.#detailsDue : tick === this.wanted;
    if (!query || tick === undefined || this.#isFrameStale || !isDue || (!isNew && moment === this.#answered.moment)) return false;
    const details = await fetchDetails({ ...query, tick });
    this.#detailsDue = performance.now() + Math.max(DETAILS_INTERVAL, DETAILS_INTERVAL_FACTOR * (performance.now() - start));
    if (!details || details.version !== this.frame?.header.version) return (this.#isFrameStale = true);
    if (question !== JSON.stringify(this.listener.detailsQuery())) return true;
    this.listener.showDetails(details);
    // The answer may have taught the page a better way to ask the same.
    this.#answered = { question: JSON.stringify(this.listener.detailsQuery()), moment };
    return true;
  }
}
