// The bar that plays, steps and scrubs.

import { byId, clock, counted, fill, input, select } from "./dom.js";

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

  /** @param {Player} player */
  constructor(player) {
    this.player = player;
    const scrub = input("scrub");
    const tick = input("tick");
    byId("play").onclick = () => player.toggle();
    byId("start").onclick = () => player.seek(0);
    byId("back").onclick = () => player.step(-1);
    byId("step").onclick = () => player.step(1);
    scrub.oninput = () => player.seek(scrub.valueAsNumber);
    scrub.onpointerdown = () => (this.#isScrubbing = true);
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => (this.#isScrubbing = false));
    tick.onfocus = () => player.step(0);
    tick.onchange = () => player.seek(tick.valueAsNumber);
    tick.addEventListener("keydown", ({ key }) => key === "Enter" && tick.blur());
  }

  /** @param {string} text */
  announce(text) {
    this.#announcement = { text, until: performance.now() + ANNOUNCEMENT_TIME };
  }

  /** @param {number} seconds since this was last called */
  update(seconds) {
    const { player, rate } = this;
    player.pace = rate * Number(select("speed").value);
    if (!this.#isScrubbing) player.advance(seconds);
    if (!player.frame) return;
    this.#showScrubber(player.frame.header.reached);
    byId("play").ariaPressed = String(player.isPlaying);
    fill("clock", [clock(player.frame.tick / rate)]);
    if (document.activeElement !== input("tick")) input("tick").value = String(player.frame.tick);
    const message = this.#message(player.frame);
    byId("toast").hidden = !message;
    fill("toast", [message]);
  }

  /** @param {number} reached */
  #showScrubber(reached) {
    const scrub = input("scrub");
    const { wanted, last, frame } = this.player;
    if (!this.#isScrubbing) {
      let horizon = FIRST_HORIZON * this.rate;
      while (horizon <= Math.max(reached, wanted)) horizon *= 2;
      scrub.max = String(frame?.header.end ? last : Math.min(horizon, last));
      scrub.value = String(wanted);
    }
    scrub.style.setProperty("--now", `${((frame?.tick ?? 0) / Number(scrub.max)) * 100 || 0}%`);
    scrub.style.setProperty("--reached", `${(reached / Number(scrub.max)) * 100 || 0}%`);
  }

  /** @param {import("./frame.js").Frame} frame */
  #message({ tick, header: { end } }) {
    const { wanted, pace, isPlaying } = this.player;
    const now = performance.now();
    if (Math.abs(wanted - tick) <= (isPlaying ? 3 + pace / 2 : 0)) this.#lastOnTime = now;
    if (now - this.#lastOnTime > SLOW_SEEK) return `Running to tick ${counted(wanted)}…`;
    if (now < this.#announcement.until) return this.#announcement.text;
    if (end?.tick !== tick) return "";
    return end.error ? `The run cannot go on: ${end.error}` : `The run ends: ${end.outcome ?? "its time is up"}`;
  }
}
