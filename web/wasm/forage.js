// Plays the game that every binding plays through the C library's WebAssembly build, and prints what they print:
// node forage.js LIBRARY.wasm SPECS AGENTS TICKS. Sizes and offsets are those of warband.h with 32-bit pointers.

import { readFileSync } from "node:fs";

const [library, specs] = process.argv.slice(2);
const [agents, ticks] = process.argv.slice(4).map(Number);
const count = agents + (agents >> 2);
const [NUMBER, POSITION, START, DONE] = [1, 4, 0, 1];
const [COMMAND_SIZE, ARG_SIZE, STEER_SIZE, PAGE_SIZE] = [80, 32, 24, 65536];

const { instance } = await WebAssembly.instantiate(readFileSync(library));
const memory = /** @type {WebAssembly.Memory} */ (instance.exports.memory);
const view = () => new DataView(memory.buffer);
/** @type {(at: number) => number} */
const u32 = (at) => view().getUint32(at, true);
/** @type {(at: number) => number} */
const f32 = (at) => view().getFloat32(at, true);

/**
 * Copies bytes into pages that the library's allocator does not know of.
 * @param {ArrayBufferView} data
 * @param {number} [at] where to, if not into new pages
 */
function put(data, at = memory.grow(Math.ceil(data.byteLength / PAGE_SIZE)) * PAGE_SIZE) {
  new Uint8Array(memory.buffer).set(new Uint8Array(data.buffer, data.byteOffset, data.byteLength), at);
  return at;
}

/** @type {(words: string) => number} */
const text = (words) => put(new TextEncoder().encode(`${words}\0`));

/** @type {(name: string, ...args: number[]) => void} */
function call(name, ...args) {
  const exports = /** @type {Record<string, (...args: number[]) => number>} */ (instance.exports);
  if (exports[name](...args) === 0) return;
  const message = new Uint8Array(memory.buffer, exports.wb_last_error());
  throw new Error(new TextDecoder().decode(message.subarray(0, message.indexOf(0))));
}

const side = Math.floor(Math.sqrt(agents)) | 1;
/** @type {(plot: number, offset: number) => number[]} */
const place = (plot, offset) => [(plot % side) * 4 + offset, Math.floor(plot / side) * 4];
const ids = [...Array(count).keys()];
const positions = new Float32Array(ids.flatMap((id) => (id < agents ? place(id, 0) : place((id - agents) * 4, 2))));
const hunger = new Float32Array(ids.slice(0, agents).map((id) => ((id * 37) % 100) / 128));
const berries = new Float32Array(ids.map((id) => (id < agents ? NaN : 6)));

const out = put(new Uint32Array(8));
const column = put(positions);
const idList = put(new BigUint64Array(ids.map(BigInt)));
const names = { position: text("position"), hunger: text("hunger"), berries: text("berries") };
call("wb_create", 0, out);
const engine = u32(out);
call("wb_declare_column", engine, names.position, POSITION);
call("wb_declare_column", engine, names.hunger, NUMBER);
call("wb_declare_column", engine, names.berries, NUMBER);
call("wb_declare_handler", engine, text("eat"), 0, put(new Uint32Array([names.berries, NUMBER])), 1);
call("wb_load", engine, put(new Uint32Array([text("forage"), text(readFileSync(specs, "utf8"))])), 1, 0, 0);
call("wb_spawn", engine, idList, agents, text("forager"));
call("wb_spawn", engine, idList + 8 * agents, count - agents, text("bush"));

function tick() {
  call("wb_set_positions", engine, names.position, 0, put(positions, column), count, 0);
  call("wb_set_numbers", engine, names.hunger, 0, put(hunger, column), agents, 0);
  call("wb_set_numbers", engine, names.berries, 0, put(berries, column), count, 0);
  call("wb_tick", engine, out);
}

/** @type {(field: number, size: number) => number[]} The address of each item of one of the report's arrays. */
const items = (field, size) => Array.from({ length: u32(out + field + 4) }, (_, index) => u32(out + field) + index * size);
/** @type {(digest: bigint, word: number) => bigint} */
const mix = (digest, word) => BigInt.asUintN(64, (digest ^ BigInt(word)) * 0x100000001b3n);

let digest = 0n;
let meals = 0;
for (let now = 0; now < ticks; now++) {
  tick();
  hunger.forEach((level, id) => (hunger[id] = level + 1 / 256));
  const bare = [];
  for (const command of items(8, COMMAND_SIZE).filter((at) => u32(at + 16) === START)) {
    const [agent, bush] = [u32(command), u32(command + 32)];
    hunger[agent] = 0;
    berries[bush] -= f32(items(16, ARG_SIZE)[u32(command + 64)] + 12);
    if (berries[bush] <= 0) bare.push(bush);
    call("wb_finish", engine, command, 1, DONE);
    digest = [now, agent, bush].reduce(mix, digest);
    meals++;
  }
  for (const steer of items(24, STEER_SIZE)) {
    for (const axis of [0, 1]) positions[2 * u32(steer) + axis] += Math.fround(f32(steer + 8 + 4 * axis) / 30);
  }
  for (const bush of bare) {
    call("wb_despawn", engine, idList + 8 * bush, 1);
    positions.fill(NaN, 2 * bush, 2 * bush + 2);
    berries[bush] = NaN;
  }
}
digest = new Uint32Array(positions.buffer, 0, 2 * agents).reduce(mix, digest);
tick();
call("wb_checksum", engine, out);
const [digestText, checksum] = [digest, view().getBigUint64(out, true)].map((word) => word.toString(16).padStart(16, "0"));
console.log(`meals ${meals} digest ${digestText} checksum ${checksum}`);
call("wb_destroy", engine);
