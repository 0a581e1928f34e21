// One tick of the map, read in place from the server's bytes. `src/frame.rs` is the other end.

/** @import { Id, Point } from "./api.js" */
/** @typedef {[columns: number, rows: number, step: number]} Lattice */
/** @typedef {{tick: number, outcome: string | null, condition: string | null, metrics: [string, number | null][], error: string | null}} RunEnd */

/** @typedef {{tick: number, text: string, about: Id | null, who: string | null, place: Point | null}} Note */

/**
 * @typedef {object} Recorded what a frame of a recording has besides
 * @property {number} first the first tick that this page can go to
 * @property {number} last
 * @property {string | null} fault why this tick cannot be run
 * @property {Note[]} notes those nearest to this tick
 * @property {number} note_count
 * @property {number[]} note_ticks where there are notes, thinned out
 * @property {[string, Point][]} marks
 */

/**
 * @typedef {object} Header
 * @property {number} version
 * @property {number} tick
 * @property {number} aim the tick that was asked for, or else the nearest that there is
 * @property {[Point, Point] | null} area the least and the greatest corner of the world
 * @property {Point} origin the corner of the first cell
 * @property {number} cell_size
 * @property {Recorded | null} recording
 * @property {number} reached the furthest tick that has been run
 * @property {RunEnd | null} end
 * @property {{sides: string[], agents: string[], objects: string[]}} first_seen sides and kinds, in order of appearance
 * @property {number} count
 * @property {string[]} words
 * @property {[number, Point[]][]} routes each a row and its points
 * @property {Lattice | null} influence
 * @property {string} terrain changes when the terrain does
 * @property {Lattice | null} cells null if the page has this terrain already
 */

/** The fields of a row. From `name` to `order` they are words, and the last two are rows; -1 is none. */
export const FIELD = Object.freeze({
  x: 0, y: 1, heading: 2, health: 3, isAgent: 4, isSide: 5,
  name: 6, kind: 7, side: 8, action: 9, colour: 10, order: 11,
  aimX: 12, aimY: 13, owner: 14, target: 15,
});
const STRIDE = 16;
/** How deep a chain of command is followed to find where a group is. */
const DEPTH = 16;
/** Where the ids of the engine's groups begin, and those of names. Negative ids come after both. */
const GROUPS = 0xfffen << 48n;
const NAMES = 0xffffn << 48n;
const ID = /^(group:|-)?(\d+)$/;

/** Whether a text is an id, and so no name. @param {string} text */
export const isId = (text) => ID.test(text);

export class Frame {
  /** @param {ArrayBuffer} bytes */
  constructor(bytes) {
    const length = new DataView(bytes).getUint32(0, true);
    /** @type {Header} */
    this.header = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, 4, length)));
    const { count, tick, influence } = this.header;
    /** @type {(view: ArrayBufferView) => number} */
    const after = (view) => view.byteOffset + view.byteLength;
    this.count = count;
    this.tick = tick;
    this.ids = new BigUint64Array(bytes, 4 + length, count);
    this.table = new Float32Array(bytes, after(this.ids), count * STRIDE);
    this.influence = new Float32Array(bytes, after(this.table), influence ? influence[0] * influence[1] * 3 : 0);
    this.terrain = new Uint8Array(bytes, after(this.influence));
    /**
     * The rows with a position that each squad owns directly.
     * @type {Map<number, number[]>}
     */
    this.squads = new Map();
    /**
     * The middle of each owner's members, at any depth, and their number.
     * @type {Map<number, [x: number, y: number, size: number]>}
     */
    this.middles = new Map();
    for (let row = 0; row < count; row++) if (this.hasBody(row)) this.addToOwners(row);
  }

  /** @param {number} row */
  addToOwners(row) {
    let owner = this.get(row, FIELD.owner);
    if (owner >= 0 && !this.get(owner, FIELD.isSide)) {
      if (!this.squads.get(owner)?.push(row)) this.squads.set(owner, [row]);
    }
    for (let depth = 0; owner >= 0 && depth < DEPTH; depth++, owner = this.get(owner, FIELD.owner)) {
      const middle = this.middles.get(owner) ?? [0, 0, 0];
      middle[2]++;
      middle[0] += (this.get(row, FIELD.x) - middle[0]) / middle[2];
      middle[1] += (this.get(row, FIELD.y) - middle[1]) / middle[2];
      this.middles.set(owner, middle);
    }
  }

  /** @type {(row: number, field: number) => number} */
  get(row, field) {
    return this.table[row * STRIDE + field];
  }

  /** @type {(row: number, field: number) => string | undefined} */
  word(row, field) {
    const number = this.get(row, field);
    return number >= 0 ? this.header.words[number] : undefined;
  }

  /** @param {number} row */
  hasBody(row) {
    return !Number.isNaN(this.get(row, FIELD.x));
  }

  /**
   * Where it is, or else the middle of its members.
   * @param {number} row
   * @returns {Point | null}
   */
  place(row) {
    if (row < 0) return null;
    const middle = this.middles.get(row);
    return this.hasBody(row) ? [this.get(row, FIELD.x), this.get(row, FIELD.y)] : middle ? [middle[0], middle[1]] : null;
  }

  /** @param {number} row */
  id(row) {
    const id = this.ids[row];
    return id >= NAMES ? String(BigInt.asIntN(64, id)) : id >= GROUPS ? `group:${id - GROUPS}` : String(id);
  }

  /**
   * The row of an id, or -1.
   * @param {string | null} id
   */
  row(id) {
    const [, prefix, digits] = ID.exec(id ?? "") ?? [];
    if (!digits) return -1;
    return this.ids.indexOf(prefix === "-" ? BigInt.asUintN(64, -BigInt(digits)) : BigInt(digits) + (prefix ? GROUPS : 0n));
  }

  /**
   * The same as `label` in `src/entity_names.rs`.
   * @param {number} row
   */
  label(row) {
    const id = this.ids[row];
    const reuses = id >> 32n;
    const isGroup = id >= GROUPS && id < NAMES;
    const number = isGroup ? id - GROUPS : reuses > 0n && reuses < 0x200000n ? `#${BigInt.asUintN(32, id)}v${reuses}` : `#${this.id(row)}`;
    return this.word(row, FIELD.name) ?? `${this.word(row, FIELD.kind) ?? "entity"} ${number}`;
  }
}
