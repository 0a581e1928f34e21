// The map: its layers, and the pointer over it.

import { Camera } from "./camera.js";
import { byId, fill, rounded, wrap } from "./dom.js";
import { FIELD } from "./frame.js";
import { drawLines, drawMarks, drawSelection, drawSquads, ring } from "./overlays.js";
import { INK, TERRAINS, meaningOf } from "./palette.js";
import { drawLabels, drawUnits, writeLabel } from "./units.js";

/** @import { Memory, Point } from "./api.js" */
/** @import { Frame, Lattice } from "./frame.js" */
/** @import { Colouring } from "./palette.js" */

/**
 * @typedef {object} View what the user has chosen to see
 * @property {Colouring} colouring
 * @property {string | null} singledOut the entry of the legend that alone is bright
 * @property {Set<string>} overlays
 * @property {string | null} selected an id
 * @property {boolean} follows
 * @property {Memory[]} memories those to mark on the map
 * @property {string[]} changed the agents whose decisions the edits would change
 */

/**
 * @typedef {object} Scene one drawing of the map
 * @property {CanvasRenderingContext2D} pen
 * @property {Camera} camera
 * @property {Frame} frame
 * @property {View} view
 * @property {number[]} seen the rows in view
 * @property {number} selected a row, or -1
 * @property {number} radius of an entity, in pixels
 * @property {{x: number, y: number, reach: number}[]} written the labels so far
 */

/** @typedef {{image: HTMLCanvasElement, step: number}} Layer a pixel for each `step` cells */

/** Pixels that the pointer may move in a click, and by which it may miss. */
const SLACK = 4;
const REACH = 8;

export class MapView {
  camera = new Camera();
  /** @type {[string, Point][]} */
  places = [];
  /** The numbers of the terrains that the map has. @type {Set<number>} */
  terrains = new Set();
  isStale = true;
  #canvas = /** @type {HTMLCanvasElement} */ (byId("map"));
  #pen = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext("2d", { alpha: false }));
  /** @type {Frame | null} */
  #frame = null;
  /** @type {Layer | null} */
  #terrain = null;
  /** @type {Layer | null} */
  #influence = null;
  /** @type {Scene | null} */
  #scene = null;
  /** @type {Point | null} */
  #pointer = null;

  /**
   * @param {View} view
   * @param {{picked: (id: string | null) => void, moved: (isPan: boolean) => void}} listener
   */
  constructor(view, listener) {
    this.view = view;
    this.listener = listener;
    new ResizeObserver(() => this.#resize()).observe(this.#canvas);
    this.#canvas.addEventListener("pointerdown", (event) => this.#drag(event));
    this.#canvas.addEventListener("pointermove", (event) => this.#hover(event.buttons ? null : [event.offsetX, event.offsetY]));
    this.#canvas.addEventListener("pointerleave", () => this.#hover(null));
    this.#canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
  }

  /** @param {Frame} frame */
  show(frame) {
    const { cells, influence, area, cell_size } = frame.header;
    Object.assign(this.camera, { area: area ?? this.camera.area, cellSize: cell_size });
    if (this.camera.isFitted) this.camera.fit();
    if (cells) {
      const colours = TERRAINS.map(([, colour]) => channels(colour, 255));
      this.#terrain = paint(cells, (cell) => colours[frame.terrain[cell]]);
      this.terrains = new Set(frame.terrain);
    }
    this.#influence = influence && paintInfluence(frame, influence);
    [this.#frame, this.isStale] = [frame, true];
  }

  /** @type {(right: number, down: number) => void} */
  pan(right, down) {
    this.camera.pan(right, down);
    this.listener.moved(true);
  }

  /** @type {(factor: number, pixel?: Point) => void} */
  zoom(factor, pixel) {
    this.camera.zoom(factor, pixel);
    this.listener.moved(false);
  }

  fit() {
    this.camera.fit();
    this.listener.moved(true);
  }

  /** Draws, if anything has changed. */
  draw() {
    if (!this.isStale || !this.#frame) return;
    this.isStale = false;
    const scene = (this.#scene = this.#makeScene(this.#frame));
    this.#drawGround(scene.frame.header.origin);
    drawSquads(scene);
    drawLines(scene);
    drawUnits(scene);
    drawSelection(scene);
    drawMarks(scene);
    drawLabels(scene);
    if (this.view.overlays.has("labels")) this.#drawPlaces(scene);
    this.#drawTip(scene);
    this.#drawRuler();
  }

  /** @type {(frame: Frame) => Scene} */
  #makeScene(frame) {
    const { camera, view } = this;
    const selected = frame.row(view.selected);
    const seen = [];
    const place = view.follows && frame.place(selected);
    if (place) camera.centre(place);
    for (let row = 0; row < frame.count; row++) {
      if (camera.sees(camera.screenX(frame.get(row, FIELD.x)), camera.screenY(frame.get(row, FIELD.y)), 16)) seen.push(row);
    }
    // A few are drawn larger than life, so that they can be found on a large map.
    const least = Math.max(1.4, Math.min(7, 70 / Math.sqrt(frame.count)));
    const radius = Math.max(least, Math.min(camera.cell * 0.38, 12));
    return { pen: this.#pen, camera, frame, view, seen, selected, radius, written: [] };
  }

  /** @param {Point} origin the corner of the first cell */
  #drawGround(origin) {
    const pen = this.#pen;
    const camera = this.camera;
    const ratio = this.#canvas.width / this.camera.width;
    const [[left, top], [right, bottom]] = camera.area.map((corner) => camera.toScreen(corner));
    const [width, height] = [right - left, bottom - top];
    pen.setTransform(ratio, 0, 0, ratio, 0, 0);
    Object.assign(pen, { font: `11px ${getComputedStyle(this.#canvas).fontFamily}`, textAlign: "center", textBaseline: "middle", lineJoin: "round" });
    pen.fillStyle = INK.void;
    pen.fillRect(0, 0, camera.width, camera.height);
    pen.fillStyle = TERRAINS[0][1];
    if (!this.#terrain) pen.fillRect(left, top, width, height);
    for (const layer of [this.#terrain, this.#influence]) {
      if (!layer) continue;
      const cell = layer.step * camera.cell;
      pen.imageSmoothingEnabled = layer === this.#influence || cell < 1;
      pen.drawImage(layer.image, ...camera.toScreen(origin), layer.image.width * cell, layer.image.height * cell);
    }
    const spacing = this.#rulerLength() * camera.scale;
    pen.fillStyle = "#ffffff09";
    for (let x = Math.max(left, left % spacing); x < Math.min(left + width, camera.width); x += spacing) pen.fillRect(Math.round(x), top, 1, height);
    for (let y = Math.max(top, top % spacing); y < Math.min(top + height, camera.height); y += spacing) pen.fillRect(left, Math.round(y), width, 1);
  }

  /** A round number of units that is 40 to 100 pixels long. */
  #rulerLength() {
    const power = 10 ** Math.floor(Math.log10(100 / this.camera.scale));
    return power * ([5, 2].find((times) => times * power * this.camera.scale <= 100) ?? 1);
  }

  #drawRuler() {
    const pen = this.#pen;
    const length = this.#rulerLength();
    const y = this.camera.height - 12;
    Object.assign(pen, { fillStyle: INK.muted, textAlign: "left" });
    pen.fillRect(14, y, length * this.camera.scale, 2);
    pen.fillText(rounded(length), 20 + length * this.camera.scale, y + 1);
  }

  /** @param {Scene} scene */
  #drawPlaces(scene) {
    for (const [name, place] of this.places) {
      const [x, y] = this.camera.toScreen(place);
      ring(scene, [x, y], 3, INK.muted, 1);
      writeLabel(scene, name, [x, y - scene.radius - 10], INK.muted);
    }
  }

  /** @param {Scene} scene */
  #drawTip(scene) {
    const tip = byId("tip");
    const { frame } = scene;
    const row = this.#pointer ? this.#rowAt(this.#pointer) : -1;
    const place = frame.place(row);
    tip.hidden = !place;
    this.#canvas.classList.toggle("pointing", !tip.hidden);
    if (!place) return;
    const [x, y] = this.camera.toScreen(place);
    ring(scene, [x, y], scene.radius + 4, INK.text, 1.5);
    fill("tip", [wrap("b", frame.label(row)), wrap("span.muted", ` ${frame.word(row, FIELD.action) ?? ""}`)]);
    tip.style.left = `${Math.max(4, Math.min(x + 16, this.camera.width - tip.offsetWidth - 4))}px`;
    tip.style.top = `${Math.max(y - 38, 4)}px`;
  }

  /**
   * The nearest entity in reach of a pixel, or -1. An agent goes before an object that it stands on.
   * @param {Point} pixel
   */
  #rowAt([x, y]) {
    if (!this.#scene) return -1;
    const { frame, seen, camera, radius } = this.#scene;
    let nearest = -1;
    let least = radius + REACH;
    for (const row of seen) {
      const distance = Math.hypot(camera.screenX(frame.get(row, FIELD.x)) - x, camera.screenY(frame.get(row, FIELD.y)) - y);
      const handicap = frame.get(row, FIELD.isAgent) ? 0 : SLACK;
      if (distance + handicap < least) [nearest, least] = [row, distance + handicap];
    }
    return nearest;
  }

  #resize() {
    const { clientWidth, clientHeight } = this.#canvas;
    [this.camera.width, this.camera.height] = [Math.max(clientWidth, 1), Math.max(clientHeight, 1)];
    this.#canvas.width = Math.round(this.camera.width * devicePixelRatio);
    this.#canvas.height = Math.round(this.camera.height * devicePixelRatio);
    if (this.camera.isFitted) this.camera.fit();
    this.listener.moved(false);
    this.draw();
  }

  /** @param {Point | null} pixel */
  #hover(pixel) {
    [this.#pointer, this.isStale] = [pixel, true];
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    this.zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), [event.offsetX, event.offsetY]);
  }

  /** @param {PointerEvent} down */
  #drag(down) {
    const canvas = this.#canvas;
    const release = new AbortController();
    let last = down;
    let isClick = down.button === 0;
    /** @param {PointerEvent} event */
    const move = (event) => {
      isClick &&= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) < SLACK;
      if (isClick) return;
      this.pan(last.clientX - event.clientX, last.clientY - event.clientY);
      last = event;
    };
    // In play, the agent that was pressed on may have moved by the time the button is let go.
    const row = this.#rowAt([down.offsetX, down.offsetY]);
    const id = row < 0 ? null : (this.#scene?.frame.id(row) ?? null);
    canvas.setPointerCapture(down.pointerId);
    canvas.addEventListener("pointermove", move, { signal: release.signal });
    canvas.addEventListener("pointerup", () => isClick && this.listener.picked(id), { signal: release.signal });
    for (const type of ["pointerup", "pointercancel"]) canvas.addEventListener(type, () => release.abort(), { signal: release.signal });
  }
}

/** @type {(colour: string, alpha: number) => number[]} of a colour such as `#1c2129` */
const channels = (colour, alpha) => [...[1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16)), alpha];

/** @type {(lattice: Lattice, colourAt: (cell: number) => number[]) => Layer | null} */
function paint([width, height, step], colourAt) {
  if (width === 0) return null;
  const image = Object.assign(document.createElement("canvas"), { width, height });
  const pixels = new ImageData(width, height);
  for (let cell = 0; cell < width * height; cell++) pixels.data.set(colourAt(cell), cell * 4);
  image.getContext("2d")?.putImageData(pixels, 0, 0);
  return { image, step };
}

/**
 * Each cell has the colour of the strongest side there, more opaque the greater its lead.
 * @type {(frame: Frame, lattice: Lattice) => Layer | null}
 */
function paintInfluence(frame, lattice) {
  /** @type {Map<number, number[]>} */
  const colours = new Map();
  const cells = frame.influence;
  let peak = 1e-6;
  for (let at = 1; at < cells.length; at += 3) peak = Math.max(peak, cells[at]);
  return paint(lattice, (cell) => {
    const side = cells[cell * 3];
    const colour = colours.get(side) ?? channels(meaningOf(frame, "side", side).colour, 0);
    colours.set(side, colour);
    colour[3] = 110 * Math.sqrt((cells[cell * 3 + 1] - cells[cell * 3 + 2]) / peak);
    return colour;
  });
}
