// The legend and the list of agents.

import { counted, element, fill, input, wrap } from "./dom.js";
import { FIELD } from "./frame.js";
import { TERRAINS, keyOf, meaningOf, shapeOf, sideColour } from "./palette.js";

/** @import { Frame } from "./frame.js" */
/** @import { View } from "./map.js" */

const MOST_ENTRIES = 12;
const MOST_AGENTS = 40;
const SOUGHT_FIELDS = [FIELD.kind, FIELD.side, FIELD.action, FIELD.order];

/** @param {string} colour */
function swatch(colour) {
  const made = wrap("span.swatch");
  made.style.backgroundColor = colour;
  return made;
}

/** @type {(frame: Frame, row: number, colour?: string) => Element} */
function shape(frame, row, colour) {
  return element("svg", { viewBox: "-1.3 -1.3 2.6 2.6" }, element("polygon", { points: shapeOf(frame, row).join(" "), fill: colour }));
}

/** @type {(shown: number, all: number) => Element | false} */
const more = (shown, all) => all > shown && wrap("div.muted", `and ${counted(all - shown)} more`);

/**
 * How many rows have each key, and the first that does.
 * @type {(rows: number[], key: (row: number) => number) => {row: number, count: number}[]}
 */
function countBy(rows, key) {
  const groups = new Map();
  for (const row of rows) {
    const group = groups.get(key(row)) ?? { row, count: 0 };
    group.count++;
    groups.set(key(row), group);
  }
  return [...groups.values()];
}

/** @type {(frame: Frame, view: View, terrains: Set<number>) => void} */
export function showSidebar(frame, view, terrains) {
  const rows = Array.from({ length: frame.count }, (_, row) => row);
  const bodies = rows.filter((row) => frame.hasBody(row));
  showColours(frame, view, bodies);
  showKinds(frame, view.colouring === "kind" ? [] : bodies);
  fill("terrains", TERRAINS.map(([name, colour], number) => terrains.has(number) && wrap("span", swatch(colour), name)));
  showRoster(frame, view, rows);
}

/** @type {(frame: Frame, view: View, bodies: number[]) => void} */
function showColours(frame, { colouring, singledOut }, bodies) {
  /** @param {number} row */
  const key = (row) => keyOf(frame, colouring, row);
  const coloured = bodies.filter((row) => key(row) >= 0 || frame.get(row, FIELD.isAgent));
  const groups = countBy(coloured, key).sort((a, b) => b.count - a.count);
  const all = groups.map(({ row, count }) => ({ row, count, ...meaningOf(frame, colouring, key(row)) }));
  const entries = all.filter(({ word }, at) => at < MOST_ENTRIES || word === singledOut);
  const shown = entries.length;
  // The pressed entry stays when nobody is left in it, so that it can be released.
  if (singledOut !== null && !entries.some(({ word }) => word === singledOut)) entries.push({ row: -1, count: 0, word: singledOut, colour: "transparent" });
  const buttons = entries.sort((a, b) => a.word.localeCompare(b.word)).map(({ row, word, colour, count }) => {
    const attributes = { "data-legend": word, "aria-pressed": String(word === singledOut), title: "Dim all others" };
    const sign = colouring === "kind" && row >= 0 ? shape(frame, row, colour) : swatch(colour);
    return element("button", attributes, sign, wrap("span", word), wrap("span.count", counted(count)));
  });
  fill("colours", [...buttons, more(shown, groups.length)]);
}

/** @type {(frame: Frame, bodies: number[]) => void} */
function showKinds(frame, bodies) {
  const groups = countBy(bodies, (row) => frame.get(row, FIELD.kind)).sort((a, b) => b.count - a.count);
  const entries = groups.slice(0, MOST_ENTRIES).map(({ row, count }) => {
    return wrap("div", shape(frame, row), wrap("span", frame.word(row, FIELD.kind) ?? "side"), wrap("span.count", counted(count)));
  });
  fill("kinds", [...entries, more(MOST_ENTRIES, groups.length)]);
}

/** @type {(frame: Frame, view: View, rows: number[]) => void} */
function showRoster(frame, view, rows) {
  const sought = input("search").value.trim().toLowerCase();
  const terms = sought.split(/\s+/);
  /** @param {number} row */
  const matches = (row) => {
    const text = [frame.label(row), ...SOUGHT_FIELDS.map((field) => frame.word(row, field))].join(" ").toLowerCase();
    return terms.every((term) => text.includes(term));
  };
  /** @param {number} row */
  const isExact = (row) => frame.id(row) === sought || frame.label(row).toLowerCase() === sought;
  /** @param {number} row */
  const rank = (row) => (isExact(row) ? 0 : frame.get(row, FIELD.name) >= 0 ? 1 : frame.middles.has(row) ? 2 : 3);
  const found = rows.filter((row) => (sought ? matches(row) || frame.id(row) === sought : frame.get(row, FIELD.isAgent)));
  const ranks = found.map(rank);
  const first = [0, 1, 2, 3].flatMap((wanted) => found.filter((_, at) => ranks[at] === wanted).slice(0, MOST_AGENTS));
  const buttons = first.slice(0, MOST_AGENTS).map((row) => {
    const attributes = { "data-agent": frame.id(row), "aria-pressed": String(frame.id(row) === view.selected), title: frame.label(row) };
    return element("button", attributes, swatch(sideColour(frame, row)), wrap("span", frame.label(row)));
  });
  fill("roster", found.length ? [...buttons, more(MOST_AGENTS, found.length)] : [wrap("div.muted", "Nobody found")]);
}
