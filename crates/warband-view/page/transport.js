// The bar that plays, steps and scrubs.

import { byId, clock, counted, element, facts, fill, input, rounded, select, sentence, wrap } from "./dom.js";

/** @import { Child } from "./dom.js" */
/** @import { Player } from "./player.js" */

/** Seconds that the scrubber spans at first, in a run that may be far longer than it turns out. */
const FIRST_HORIZON = 240;
/** Milliseconds that a seek takes before the page says so, and for which it shows an announcement. */
const SLOW_SEEK = 300;
const ANNOUNCEMENT_TIME = 2500;

export class Transport {
  /** Ticks a second at normal speed. */
  rate = 30;
  #isScrubbing = false;
  #lastOnTime = 0;
  #announcement = { text: "", until: 0 };

  /**
   * @param {Player} player
   * @param {() => void} onJump is called before the user goes to another part of the run
   */
  constructor(player, onJump) {
    this.player = player;
    const scrub = input("scrub");
    const tick = input("tick");
    byId("play").onclick = () => player.toggle();
    /** @param {number} to */
    const jump = (to) => {
      onJump();
      player.seek(to);
    };
    byId("start").onclick = () => jump(0);
    byId("live").onclick = () => player.followGame();
    byId("stop").onclick = () => player.stop();
    byId("back").onclick = () => player.step(-1);
    byId("step").onclick = () => player.step(1);
    scrub.oninput = () => player.seek(scrub.valueAsNumber);
    scrub.onpointerdown = () => {
      onJump();
      this.#isScrubbing = true;
    };
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => (this.#isScrubbing = false));
    tick.onfocus = () => player.isPlaying && player.step(0);
    tick.onchange = () => jump(tick.valueAsNumber);
    tick.addEventListener("keydown", ({ key }) => key === "Enter" && tick.blur());
  }

  /** @param {string} text */
  announce(text) {
    this.#announcement = { text, until: performance.now() + ANNOUNCEMENT_TIME };
  }

  /** Whether a seek has taken long enough to be noticed. */
  get isSlowSeek() {
    return this.player.isSeeking && performance.now() - this.#lastOnTime > SLOW_SEEK;
  }

  /** @param {number} seconds since this was last called */
  update(seconds) {
    const { player, rate } = this;
    player.pace = rate * Number(select("speed").value);
    if (!this.#isScrubbing) player.advance(seconds);
    if (!player.frame) return;
    if (!player.isSeeking) this.#lastOnTime = performance.now();
    this.#showScrubber(player.frame.header.reached);
    byId("play").ariaPressed = String(player.isPlaying);
    byId("live").ariaPressed = String(player.followsGame);
    fill("clock", [clock(player.frame.tick / rate)]);
    if (document.activeElement !== input("tick")) input("tick").value = String(player.frame.tick);
    const message = this.#message(player.frame);
    byId("toast").hidden = !message.length;
    byId("stop").hidden = !this.isSlowSeek;
    fill("message", message);
  }

  /** @param {number} reached */
  #showScrubber(reached) {
    const scrub = input("scrub");
    const { wanted, first, last, frame } = this.player;
    if (!this.#isScrubbing) {
      let horizon = FIRST_HORIZON * this.rate;
      while (horizon <= Math.max(reached, wanted)) horizon *= 2;
      scrub.min = String(first);
      scrub.max = String(frame?.header.end || frame?.header.recording ? last : Math.min(horizon, last));
      scrub.value = String(wanted);
    }
    /** @param {number} tick */
    const along = (tick) => `${((tick - Number(scrub.min)) / (Number(scrub.max) - Number(scrub.min))) * 100 || 0}%`;
    const recording = frame?.header.recording;
    scrub.style.setProperty("--now", along(frame?.tick ?? 0));
    scrub.style.setProperty("--reached", along(recording ? last : reached));
    fill("note-ticks", recording?.note_ticks.map((tick) => element("span", { style: `left: ${along(tick)}` })) ?? []);
  }

  /** @type {(frame: import("./frame.js").Frame) => Child[]} */
  #message({ tick, header: { end, recording } }) {
    const { wanted, time } = this.player;
    if (this.isSlowSeek) return [`Running to tick ${counted(wanted)}…`];
    const announcement = performance.now() < this.#announcement.until ? [wrap("p", this.#announcement.text)] : [];
    if (recording?.fault) return [wrap("p", `It cannot be played on from here: ${recording.fault}`)];
    if (end?.tick !== tick) return announcement;
    if (recording) return [...announcement, wrap("p", "The recording ends")];
    const isCut = time >= tick + 1 && wrap("p.muted", `Tick ${counted(Math.floor(time))} is past the end. The page returns to it when the run is long enough.`);
    return [...announcement, ...ending(end), isCut];
  }
}

/** @type {(end: import("./frame.js").RunEnd) => Child[]} */
function ending({ error, outcome, condition, metrics }) {
  if (error) return [wrap("p", ...sentence(`The run cannot go on: ${error}`))];
  return [
    wrap("p", "The run ends: ", wrap("b", outcome ?? "its time is up")),
    condition && wrap("p.muted", "because ", wrap("code", condition)),
    metrics.length > 0 && facts(metrics.map(([name, value]) => [name, value === null ? "missing" : rounded(value)])),
  ];
}
