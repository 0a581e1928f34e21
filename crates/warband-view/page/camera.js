// Which part of the world the map shows.

/** @import { Point } from "./api.js" */

/** Pixels around a map that is fitted, and the most pixels to a unit. */
const MARGIN = 24;
const CLOSEST = 160;

export class Camera {
  /** The point in the middle, and pixels to a unit. */
  x = 0;
  y = 0;
  scale = 1;
  /** The view's size, in CSS pixels. */
  width = 1;
  height = 1;
  /** @type {Point} */
  world = [100, 100];
  /** Until it is moved, it stays fitted as the window changes. */
  isFitted = true;

  get #whole() {
    return Math.min(Math.max(this.width - 2 * MARGIN, 1) / this.world[0], Math.max(this.height - 2 * MARGIN, 1) / this.world[1]);
  }

  fit() {
    [this.x, this.y, this.scale, this.isFitted] = [this.world[0] / 2, this.world[1] / 2, this.#whole, true];
  }

  /** @param {Point} point */
  centre([x, y]) {
    this.x = Math.max(0, Math.min(x, this.world[0]));
    this.y = Math.max(0, Math.min(y, this.world[1]));
    this.isFitted = false;
  }

  /**
   * @param {Point} point
   * @param {number} scale
   */
  lookAt(point, scale) {
    this.scale = Math.max(this.#whole / 8, Math.min(scale, Math.max(CLOSEST, this.#whole)));
    this.centre(point);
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
    this.scale = Math.max(this.#whole / 2, Math.min(this.scale * factor, Math.max(CLOSEST, this.#whole)));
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
