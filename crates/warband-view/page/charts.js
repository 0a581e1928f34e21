// Small pictures of numbers: response curves, bars, and an agent's timeline.

import { clock, element, rounded, wrap } from "./dom.js";
import { colourOf } from "./palette.js";

/** @import { EntityDetails, Factor, Notice, Span } from "./api.js" */

const PLOT = { width: 112, height: 46, inset: 5, caption: 12 };
/** Seconds that a timeline spans at least. */
const SHORTEST = 5;

/**
 * A factor's curve from one mark to the other, with its input marked.
 * @param {Factor} factor
 */
export function curve({ samples, input, output, lo_mark, hi_mark, curve: name }) {
  const { width, height, inset, caption } = PLOT;
  /** @type {(along: number) => number} */
  const x = (along) => inset + Math.max(0, Math.min(along, 1)) * (width - 2 * inset);
  /** @type {(factor: number) => number} */
  const y = (factor) => height - inset - factor * (height - 2 * inset);
  const points = samples.map((sample, at) => `${x(at / (samples.length - 1)).toFixed(1)},${y(sample).toFixed(1)}`).join(" ");
  const mark = input === null || output === null ? null : x(hi_mark === lo_mark ? Number(input >= hi_mark) : (input - lo_mark) / (hi_mark - lo_mark));
  return element(
    "svg.curve",
    { viewBox: `0 0 ${width} ${height + caption}`, role: "img", "aria-label": `${name} from ${lo_mark} to ${hi_mark}` },
    element("rect", { width, height, rx: 4 }),
    element("polygon.under", { points: `${x(0)},${y(0)} ${points} ${x(1)},${y(0)}` }),
    element("polyline", { points }),
    mark !== null && element("line", { x1: mark, x2: mark, y1: height, y2: y(output ?? 0) }),
    mark !== null && element("circle", { cx: mark, cy: y(output ?? 0), r: 3.5 }),
    element("text", { x: 1, y: height + caption - 2 }, rounded(lo_mark)),
    element("text", { x: width - 1, y: height + caption - 2, "text-anchor": "end" }, rounded(hi_mark)),
  );
}

/** @param {number} fraction */
export const bar = (fraction) => wrap("span.bar", element("span", { style: `width: ${Math.round((fraction || 0) * 100)}%` }));

/** @param {{channel: string, depth: number}} it */
export const channelName = ({ channel, depth }) => (depth ? `${channel}, ${depth} deep` : channel);

/** @param {Span} span */
export const ending = (span) => span.reason ?? "running";

/** @param {Notice} notice */
export const noticeText = ({ what, title, why }) => `${what.replaceAll("_", " ")} ${title}${why ? `: ${why}` : ""}`;

/**
 * A lane of actions for each channel, one of states, one of notices, and an axis. A click goes to the tick of a choice.
 * @param {EntityDetails} details
 * @param {number} rate
 * @param {Map<string, string>} present by channel, the action that runs in this tick, which ends its lane
 */
export function timeline({ history: { start, stop: tick, spans, notices } }, rate, present) {
  const length = Math.max(tick - start, SHORTEST * rate);
  /** @type {(at: number) => number} */
  const percent = (at) => (Math.max(at - start, 0) / length) * 100;
  /** @param {Span} span */
  const block = (span) => {
    const left = percent(span.start);
    const width = percent(span.stop) - percent(span.start);
    const style = `left: ${left}%; width: ${width}%; background: ${colourOf("action", span.action)}`;
    const title = `${span.title}: ticks ${span.start} to ${span.stop}, ${ending(span)}`;
    return element(`button.span.${span.outcome ?? ""}`, { style, title, tabindex: -1, "data-tick": span.start });
  };
  /** An action that is repeated is named once, across all its turns. @param {Span[]} own */
  const lane = (own) => {
    /** @type {Span[]} */
    const runs = [];
    for (const span of own) {
      const last = runs.at(-1);
      if (last?.action === span.action && percent(span.start) - percent(last.stop) < 0.5) last.stop = span.stop;
      else runs.push({ ...span });
    }
    const captions = runs.map(({ action, start: from, stop }) => {
      const width = percent(stop) - percent(from);
      return width >= 5 && element("span.caption", { style: `left: ${percent(from)}%; width: ${width}%` }, action);
    });
    return wrap("div.lane", ...own.map(block), ...captions);
  };
  const used = [...new Set([...spans.map(channelName), ...present.keys()])].sort();
  const channels = used.length ? used : ["actions"];
  /** @param {string} [action] */
  const now = (action) =>
    action ? element("span.now", { style: `background: ${colourOf("action", action)}`, title: `In this tick: ${action}` }, action) : wrap("span");
  const entries = notices.filter((it) => it.what === "state_entered");
  const states = entries.map(({ tick: from, subject, title }, at) => {
    const stop = entries[at + 1]?.tick ?? tick;
    return { action: subject, title, channel: "", depth: 0, start: from, stop, outcome: null, reason: "until the next is entered" };
  });
  const marks = notices.filter((it) => it.what !== "state_entered").map((it) =>
    element("button.notice", { style: `left: ${percent(it.tick)}%`, title: noticeText(it), tabindex: -1, "data-tick": it.tick }),
  );
  const spacing = rate * ([1, 2, 5].find((seconds) => length / rate / seconds <= 8) ?? 10);
  const times = [];
  for (let at = Math.ceil(start / spacing) * spacing; percent(at) < 95; at += spacing) {
    times.push(element("span", { style: `left: ${percent(at)}%` }, clock(at / rate).slice(0, -2)));
  }
  return [
    ...channels.flatMap((name) => [wrap("span", name), lane(spans.filter((it) => channelName(it) === name)), now(present.get(name))]),
    ...(states.length ? [wrap("span", "state"), lane(states), now()] : []),
    ...[wrap("span", "notices"), wrap("div.lane", ...marks), now(), wrap("span"), wrap("div.lane.axis", ...times), wrap("span", present.size ? "now" : "")],
  ];
}
