// Draws the entities that are in view, and their labels.

import { FIELD } from "./frame.js";
import { INK, keyOf, meaningOf, shapeOf } from "./palette.js";

/** @import { Point } from "./api.js" */
/** @import { Scene } from "./map.js" */

/** With more than this many in view, entities are plain dots, which are several times quicker to draw. */
const MOST_SHAPES = 2500;
/** With more than these in view there are no health bars or headings, and no labels of actions. */
const MOST_DETAILS = 500;
const MOST_LABELS = 70;
/** Actions are written out if this few are in view, or if entities are drawn with at least this radius. */
const FEW = 24;
const LABELLED_RADIUS = 8;

/** @param {Scene} scene */
export function drawUnits(scene) {
  const { pen, frame, seen, view } = scene;
  /** @type {Map<number, number[]>} */
  const batches = new Map();
  for (const row of seen) {
    // Objects sort first, and so lie under agents.
    const batch = keyOf(frame, view.colouring, row) + (frame.get(row, FIELD.isAgent) ? 1 : -frame.count - frame.header.words.length);
    if (!batches.get(batch)?.push(row)) batches.set(batch, [row]);
  }
  const dims = view.singledOut !== null && anyIsCalled(frame, view.colouring, view.singledOut);
  for (const [batch, rows] of [...batches].sort(([a], [b]) => a - b)) {
    const key = keyOf(frame, view.colouring, rows[0]);
    const { word, colour } = meaningOf(frame, view.colouring, key);
    const isDimmed = dims && word !== view.singledOut;
    pen.fillStyle = key < 0 && batch < 0 ? INK.object : colour;
    pen.globalAlpha = isDimmed ? 0.15 : batch < 0 ? 0.7 : 1;
    (seen.length > MOST_SHAPES || scene.radius < 2.5 ? drawDots : drawShapes)(scene, rows);
  }
  pen.globalAlpha = 1;
  if (seen.length <= MOST_DETAILS && scene.radius >= 4) seen.forEach((row) => drawDetails(scene, row));
}

/** @type {(frame: Scene["frame"], colouring: Scene["view"]["colouring"], word: string) => boolean} */
function anyIsCalled(frame, colouring, word) {
  const keys = new Set();
  for (let row = 0; row < frame.count; row++) if (frame.hasBody(row)) keys.add(keyOf(frame, colouring, row));
  return [...keys].some((key) => meaningOf(frame, colouring, key).word === word);
}

/** @type {(scene: Scene, rows: number[]) => void} */
function drawDots({ pen, frame, camera, radius }, rows) {
  const size = Math.max(2, Math.round(radius * 1.5));
  for (const row of rows) {
    const [x, y] = [camera.screenX(frame.get(row, FIELD.x)), camera.screenY(frame.get(row, FIELD.y))];
    pen.fillRect(Math.round(x - size / 2), Math.round(y - size / 2), size, size);
  }
}

/** @type {(scene: Scene, rows: number[]) => void} */
function drawShapes({ pen, frame, camera, radius, seen }, rows) {
  [pen.strokeStyle, pen.lineWidth] = [INK.void, 1];
  for (const row of rows) {
    const [x, y] = [camera.screenX(frame.get(row, FIELD.x)), camera.screenY(frame.get(row, FIELD.y))];
    pen.beginPath();
    for (const [right, down] of shapeOf(frame, row)) pen.lineTo(x + right * radius, y + down * radius);
    pen.closePath();
    pen.fill();
    if (seen.length <= MOST_DETAILS) pen.stroke();
  }
}

/** @type {(scene: Scene, row: number) => void} */
function drawDetails({ pen, frame, camera, radius }, row) {
  const [x, y] = [camera.screenX(frame.get(row, FIELD.x)), camera.screenY(frame.get(row, FIELD.y))];
  const heading = frame.get(row, FIELD.heading);
  const health = frame.get(row, FIELD.health);
  if (!Number.isNaN(heading)) {
    [pen.strokeStyle, pen.lineWidth] = [INK.void, 1.5];
    pen.beginPath();
    pen.moveTo(x, y);
    pen.lineTo(x + Math.cos(heading) * radius, y + Math.sin(heading) * radius);
    pen.stroke();
  }
  if (health < 1) {
    pen.fillStyle = INK.void;
    pen.fillRect(x - radius, y - radius - 6, radius * 2, 3);
    pen.fillStyle = health > 0.35 ? "#5fcf92" : "#f47b7b";
    pen.fillRect(x - radius, y - radius - 6, radius * 2 * Math.max(health, 0), 3);
  }
}

/** @param {Scene} scene */
export function drawLabels(scene) {
  const { frame, camera, seen, radius, selected, view, written } = scene;
  const isSparse = seen.length <= FEW || (seen.length <= MOST_LABELS && radius >= LABELLED_RADIUS);
  /** @type {(row: number, colour: string, gap: number) => void} */
  const label = (row, colour, gap) => {
    const [x, y] = camera.toScreen([frame.get(row, FIELD.x), frame.get(row, FIELD.y)]);
    const text = [frame.word(row, FIELD.name), (isSparse || row === selected) && frame.word(row, FIELD.action)].filter(Boolean).join(" · ");
    if (text) [y + radius + gap, y - radius - gap].some((height) => writeLabel(scene, text, [x, height], colour));
  };
  if (selected >= 0) label(selected, INK.accent, 17);
  if (!view.overlays.has("labels")) return;
  const rows = seen.filter((row) => row !== selected && (isSparse || frame.get(row, FIELD.name) >= 0)).slice(0, MOST_LABELS);
  // Labels keep off the entities themselves.
  for (const row of seen.length <= MOST_LABELS ? seen : []) {
    written.push({ x: camera.screenX(frame.get(row, FIELD.x)), y: camera.screenY(frame.get(row, FIELD.y)), reach: radius / 2 });
  }
  rows.sort((a, b) => frame.get(b, FIELD.isAgent) - frame.get(a, FIELD.isAgent));
  rows.forEach((row) => label(row, frame.get(row, FIELD.isAgent) ? INK.text : INK.muted, 12));
}

/**
 * Writes a text, unless it would cover one that was written before. Gives whether it did.
 * @type {(scene: Scene, text: string, pixel: Point, colour: string) => boolean}
 */
export function writeLabel({ pen, camera, written }, text, [x, y], colour) {
  if (!camera.sees(x, y, 40)) return false;
  const reach = pen.measureText(text).width / 2 + 3;
  if (written.some((other) => Math.abs(other.y - y) < 12 && Math.abs(other.x - x) < other.reach + reach)) return false;
  written.push({ x, y, reach });
  [pen.strokeStyle, pen.lineWidth, pen.fillStyle] = [INK.void, 3, colour];
  pen.strokeText(text, x, y);
  pen.fillText(text, x, y);
  return true;
}
