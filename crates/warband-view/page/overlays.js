// Draws the overlays: squads, orders, routes, targets, and all about the one that is selected.

import { FIELD } from "./frame.js";
import { INK, sideColour } from "./palette.js";
import { writeLabel } from "./units.js";

/** @import { Point } from "./api.js" */
/** @import { Scene } from "./map.js" */

/** The most lines that one overlay draws, since more could not be told apart. */
const MOST_LINES = 600;
/** With more entities than this in view, only the orders of groups are drawn. */
const MOST_UNIT_ORDERS = 120;
/** Pixels to a cell below which a squad is too small to outline. */
const LEAST_SQUAD_SCALE = 2.5;
/** How many characters of a mark are written on the map. The list of notes has them all. */
const LONGEST_MARK = 40;

/** @param {Scene} scene */
export function drawSquads(scene) {
  const { frame, camera, view, selected } = scene;
  const own = selected < 0 ? -1 : frame.get(selected, FIELD.owner);
  const showsAll = view.overlays.has("squads");
  for (const [squad, members] of frame.squads) {
    const isSelected = squad === selected || squad === own || (selected >= 0 && frame.get(squad, FIELD.owner) === selected);
    if (!isSelected && !showsAll) continue;
    const [middleX, middleY] = camera.toScreen(frame.place(squad) ?? [NaN, NaN]);
    if (!isSelected && !camera.sees(middleX, middleY, 200)) continue;
    const colour = isSelected ? INK.accent : sideColour(frame, squad);
    if (isSelected || camera.cell >= LEAST_SQUAD_SCALE) drawOutline(scene, members, colour);
    else ring(scene, [middleX, middleY], 5, `${colour}66`, 1);
  }
}

/** @type {(scene: Scene, members: number[], colour: string) => void} */
function drawOutline({ pen, frame, camera, radius }, members, colour) {
  const corners = hull(members.map((row) => camera.toScreen([frame.get(row, FIELD.x), frame.get(row, FIELD.y)])));
  /** @type {(from: Point, to: Point) => number} */
  const outward = (from, to) => Math.atan2(from[0] - to[0], to[1] - from[1]);
  pen.beginPath();
  corners.forEach((corner, at) => {
    const [before, after] = [corners[(at + corners.length - 1) % corners.length], corners[(at + 1) % corners.length]];
    const [start, end] = corners.length > 1 ? [outward(before, corner), outward(corner, after)] : [0, 2 * Math.PI];
    // Rounding can turn a corner that is all but straight the wrong way, which would draw a whole circle.
    pen.arc(...corner, radius + 4, start, Math.abs(end - start) < 1e-3 ? start : end);
  });
  pen.closePath();
  [pen.fillStyle, pen.strokeStyle, pen.lineWidth] = [`${colour}14`, `${colour}66`, 1];
  pen.fill();
  pen.stroke();
}

/**
 * The convex hull, clockwise on the screen.
 * @param {Point[]} points
 */
function hull(points) {
  const sorted = points.sort((a, b) => a[0] - b[0] || a[1] - b[1]).filter((it, at) => at === 0 || it[0] !== points[at - 1][0] || it[1] !== points[at - 1][1]);
  /** @type {(a: Point, b: Point, c: Point) => number} */
  const turn = (a, b, c) => (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
  /** @param {Point[]} run */
  const half = (run) => {
    /** @type {Point[]} */
    const kept = [];
    for (const point of run) {
      while (kept.length > 1 && turn(kept[kept.length - 2], kept[kept.length - 1], point) <= 0) kept.pop();
      kept.push(point);
    }
    return kept.slice(0, -1);
  };
  return sorted.length < 2 ? sorted : [...half(sorted), ...half([...sorted].reverse())];
}

/** @param {Scene} scene */
export function drawLines(scene) {
  const { frame, seen, selected, view } = scene;
  for (const [row, points] of frame.header.routes) {
    const style = row === selected ? { colour: INK.route, width: 2 } : { colour: `${INK.route}70` };
    line(scene, [frame.place(row), ...points], style);
  }
  if (view.overlays.has("targets")) {
    const aiming = seen.filter((row) => frame.get(row, FIELD.target) >= 0);
    aiming.slice(0, MOST_LINES).forEach((row) => drawTarget(scene, row, `${sideColour(frame, row)}80`));
  }
  if (view.overlays.has("orders")) {
    const rows = [...frame.middles.keys(), ...(seen.length <= MOST_UNIT_ORDERS ? seen : [])];
    rows.forEach((row) => drawOrder(scene, row, `${sideColour(frame, row)}${frame.hasBody(row) ? "55" : "bb"}`));
  }
  if (selected >= 0) {
    drawTarget(scene, selected, INK.text);
    drawOrder(scene, selected, INK.accent);
  }
}

/** @type {(scene: Scene, row: number, colour: string) => void} */
function drawTarget(scene, row, colour) {
  line(scene, [scene.frame.place(row), scene.frame.place(scene.frame.get(row, FIELD.target))], { colour });
}

/** @type {(scene: Scene, row: number, colour: string) => void} */
function drawOrder(scene, row, colour) {
  const { frame, camera, pen } = scene;
  const from = frame.place(row);
  /** @type {Point} */
  const aim = [frame.get(row, FIELD.aimX), frame.get(row, FIELD.aimY)];
  if (!from || Number.isNaN(aim[0])) return;
  const [fromX, fromY] = camera.toScreen(from);
  const [x, y] = camera.toScreen(aim);
  if (!camera.sees(fromX, fromY, 200) && !camera.sees(x, y, 0)) return;
  line(scene, [from, aim], { colour, dashes: camera.cell < LEAST_SQUAD_SCALE ? [] : [5, 4] });
  const angle = Math.atan2(y - fromY, x - fromX);
  const size = frame.hasBody(row) ? 6 : 9;
  pen.beginPath();
  pen.moveTo(x, y);
  for (const side of [-0.4, 0.4]) pen.lineTo(x - Math.cos(angle + side) * size, y - Math.sin(angle + side) * size);
  pen.fillStyle = colour;
  pen.fill();
  if (!frame.hasBody(row) && Math.hypot(x - fromX, y - fromY) > 180 && scene.view.overlays.has("labels")) {
    writeLabel(scene, frame.word(row, FIELD.order) ?? "", [(x + fromX) / 2, (y + fromY) / 2], colour.slice(0, 7));
  }
}

/** @param {Scene} scene */
export function drawSelection(scene) {
  const { frame, camera, selected, radius, view } = scene;
  const place = frame.place(selected);
  for (const { position, confidence } of view.memories) {
    scene.pen.globalAlpha = 0.3 + 0.7 * confidence;
    if (position) ring(scene, camera.toScreen(position), radius + 4, INK.memory, 1.5);
  }
  scene.pen.globalAlpha = 1;
  for (const changed of view.changed.map((id) => frame.place(frame.row(id)))) {
    if (changed) ring(scene, camera.toScreen(changed), radius + 3, INK.edit, 2);
  }
  if (place && frame.hasBody(selected)) ring(scene, camera.toScreen(place), radius + 6, INK.accent, 2);
}

/** The places that the game has lately marked. @param {Scene} scene */
export function drawMarks(scene) {
  for (const [text, place] of scene.frame.header.recording?.marks ?? []) {
    const [x, y] = scene.camera.toScreen(place);
    for (const radius of [2, 7]) ring(scene, [x, y], radius, INK.note, 1.5);
    writeLabel(scene, text.length > LONGEST_MARK ? `${text.slice(0, LONGEST_MARK)}…` : text, [x, y - 17], INK.note);
  }
}

/** @type {(scene: Scene, pixel: Point, radius: number, colour: string, width: number) => void} */
export function ring({ pen }, pixel, radius, colour, width) {
  [pen.strokeStyle, pen.lineWidth] = [colour, width];
  pen.beginPath();
  pen.arc(...pixel, radius, 0, 2 * Math.PI);
  pen.stroke();
}

/** @type {(scene: Scene, points: (Point | null)[], style: {colour: string, width?: number, dashes?: number[]}) => void} */
function line({ pen, camera }, points, { colour, width = 1, dashes = [] }) {
  [pen.strokeStyle, pen.lineWidth] = [colour, width];
  pen.setLineDash(dashes);
  pen.beginPath();
  for (const point of points) if (point) pen.lineTo(...camera.toScreen(point));
  pen.stroke();
  pen.setLineDash([]);
}
