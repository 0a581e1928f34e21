// The colours and shapes that stand for things. They depend on the run alone, so every tab has the same.

import { FIELD } from "./frame.js";

/** @import { Point } from "./api.js" */
/** @import { Frame } from "./frame.js" */
/** @typedef {"side" | "owner" | "kind" | "action" | "order" | "colour"} Colouring */

export const INK = Object.freeze({
  void: "#0d0f13", text: "#dde2ea", muted: "#8e98a8", accent: "#f2b84b", route: "#6fe0d2", memory: "#c9a5ff",
  note: "#7ab8f5", edit: "#f08ce0", agent: "#b9c2d0", object: "#7f8f78",
});

/** Names and colours, in the order of the server's numbers. */
export const TERRAINS = [
  ["ground", "#1c2129"], ["road", "#39372f"], ["rough", "#2f2a25"], ["swamp", "#1f302c"],
  ["water", "#1a3350"], ["trees", "#1f3d27"], ["wall", "#3b4350"],
];

const SERIES = ["#6cb2ff", "#ff9a57", "#5fd39a", "#e58bd8", "#e8d35f", "#9d8cff", "#5ad4e0", "#ff7d8a", "#a9d862", "#d2a679"];

/** A side or a debug colour that is called `red` should be red, in a shade that shows on the map. */
const SHADES = new Map([
  ["red", "#ff6b66"], ["blue", "#5aa7ff"], ["green", "#55d187"], ["yellow", "#f0d95a"], ["orange", "#ff9f4a"],
  ["purple", "#b48cff"], ["black", "#6b7385"], ["white", "#f4f6fa"],
]);

/** The place of each word in its list. @type {Record<string, Map<string, number>>} */
const places = {};

/**
 * Says in which order words get their colours and shapes.
 * @param {Record<string, string[]>} lists by colouring, or `agents` or `objects` for shapes
 */
export function setOrder(lists) {
  for (const [name, words] of Object.entries(lists)) places[name] = new Map(words.map((word, at) => [word, at]));
}

/** A word that is in no list, such as a state, goes by its letters. @type {(list: string, word: string) => number} */
const placeOf = (list, word) => places[list]?.get(word) ?? [...word].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 9973, 0);

/** @type {(colouring: Colouring, word: string) => string} */
export function colourOf(colouring, word) {
  const shade = colouring === "side" || colouring === "colour" ? SHADES.get(word.toLowerCase()) : undefined;
  const own = !shade && colouring === "colour" && CSS.supports("color", word) ? word : undefined;
  const place = placeOf(colouring, word);
  // Specs have more actions and orders than the series has colours. Steps of the golden angle keep hues apart.
  const isMany = place >= SERIES.length && (colouring === "action" || colouring === "order");
  return shade ?? own ?? (isMany ? `oklch(${[0.68, 0.78, 0.87][place % 3]} 0.13 ${(place * 137.5) % 360})` : SERIES[place % SERIES.length]);
}

/**
 * What a row is coloured by: the number of a word or of its squad's row, or -1.
 * @type {(frame: Frame, colouring: Colouring, row: number) => number}
 */
export function keyOf(frame, colouring, row) {
  const key = frame.get(row, FIELD[colouring]);
  return colouring === "owner" && !frame.squads.has(key) ? -1 : key;
}

/** @type {(frame: Frame, colouring: Colouring, key: number) => {word: string, colour: string}} */
export function meaningOf(frame, colouring, key) {
  if (key < 0) return { word: "none", colour: INK.agent };
  if (colouring === "owner") return { word: frame.label(key), colour: SERIES[Number(frame.ids[key] % BigInt(SERIES.length))] };
  const word = frame.header.words[key];
  return { word, colour: colourOf(colouring, word) };
}

/** @type {(frame: Frame, row: number) => string} */
export const sideColour = (frame, row) => meaningOf(frame, "side", frame.get(row, FIELD.side)).colour;

/** @type {(corners: number, radius: number, inner?: number) => Point[]} */
function polygon(corners, radius, inner = radius) {
  return Array.from({ length: corners }, (_, at) => {
    const angle = (at / corners) * 2 * Math.PI;
    const length = at % 2 ? inner : radius;
    return [Math.sin(angle) * length, -Math.cos(angle) * length];
  });
}

/** @type {(x: number, y: number) => Point[]} */
const box = (x, y) => [[-x, -y], [x, -y], [x, y], [-x, y]];

/** Outlines about 2 across. */
const AGENT_SHAPES = [polygon(20, 1), polygon(3, 1.35), polygon(4, 1.25), polygon(5, 1.15), polygon(10, 1.4, 0.65), polygon(8, 1.4, 0.6)];
const OBJECT_SHAPES = [box(0.8, 0.8), polygon(6, 0.95), box(1, 0.55), box(0.55, 1), polygon(12, 1.05, 0.6)];

/** @type {(frame: Frame, row: number) => Point[]} */
export function shapeOf(frame, row) {
  const [list, shapes] = frame.get(row, FIELD.isAgent) ? ["agents", AGENT_SHAPES] : ["objects", OBJECT_SHAPES];
  return shapes[placeOf(list, frame.word(row, FIELD.kind) ?? "") % shapes.length];
}
