// Which part of the world the map shows.

/** @import { Point } from "./api.js" */

/** Pixels around a map that is fitted, the most pixels to a cell, and how far a world can be magnified in any case. */
const MARGIN = 24;
const CLOSEST = 160;
const LEAST_ZOOM = 4;

export class Camera {
  /** The point in the middle, and pixels to a unit. */
  x = 0;
  y = 0;
  scale = 1;
  /** The view's size, in CSS pixels. */
  width = 1;
  height = 1;
  /** The world's least and greatest corner. @type {[Point, Point]} */
  area = [[0, 0], [100, 100]];
  /** The width of a cell, which is about that of a unit of the game's. */
  cellSize = 1;
  /** Until it is moved, it stays fitted as the window changes. */
  isFitted = true;

  get #whole() {
    const [[left, top], [right, bottom]] = this.area;
    return Math.min(Math.max(this.width - 2 * MARGIN, 1) / (right - left), Math.max(this.height - 2 * MARGIN, 1) / (bottom - top));
  }

  /** Pixels to a cell. */
  get cell() {
    return this.scale * this.cellSize;
  }

  fit() {
    const [[left, top], [right, bottom]] = this.area;
    [this.x, this.y, this.scale, this.isFitted] = [(left + right) / 2, (top + bottom) / 2, this.#whole, true];
  }

  /** @param {Point} point */
  centre([x, y]) {
    const [[left, top], [right, bottom]] = this.area;
    [this.x, this.y, this.isFitted] = [Math.max(left, Math.min(x, right)), Math.max(top, Math.min(y, bottom)), false];
  }

  /**
   * It may be told before the area is known, so it keeps to no edges.
   * @param {Point} point
   * @param {number} scale
   */
  lookAt([x, y], scale) {
    [this.x, this.y, this.scale, this.isFitted] = [x, y, Math.max(1e-9, Math.min(scale, 1e9)), false];
  }

  /** @type {(right: number, down: number) => void} in pixels */
  pan(right, down) {
    this.centre([this.x + right / this.scale, this.y + down / this.scale]);
  }

  /**
   * @param {number} factor
   * @param {Point} pixel stays over the same ground
   */
  zoom(factor, [x, y] = [this.width / 2, this.height / 2]) {
    const [worldX, worldY] = this.toWorld(x, y);
    this.scale = Math.max(this.#whole / 2, Math.min(this.scale * factor, Math.max(CLOSEST / this.cellSize, this.#whole * LEAST_ZOOM)));
    this.centre([worldX - (x - this.width / 2) / this.scale, worldY - (y - this.height / 2) / this.scale]);
  }

  /** @param {number} x */
  screenX(x) {
    return (x - this.x) * this.scale + this.width / 2;
  }

  /** @param {number} y */
  screenY(y) {
    return (y - this.y) * this.scale + this.height / 2;
  }

  /** @type {(point: Point) => Point} */
  toScreen([x, y]) {
    return [this.screenX(x), this.screenY(y)];
  }

  /** @type {(x: number, y: number) => Point} */
  toWorld(x, y) {
    return [this.x + (x - this.width / 2) / this.scale, this.y + (y - this.height / 2) / this.scale];
  }

  /** @type {(x: number, y: number, margin: number) => boolean} whether a pixel is in view or near it */
  sees(x, y, margin) {
    return x > -margin && y > -margin && x < this.width + margin && y < this.height + margin;
  }
}
