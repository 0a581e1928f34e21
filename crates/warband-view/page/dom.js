// Builds elements. Texts only ever become text nodes, so markup in a name stays text.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

const SVG_TAGS = new Set(["svg", "circle", "line", "polygon", "polyline", "rect", "text"]);

/**
 * @param {string} tag with classes after dots, as in `div.card.won`
 * @param {Attributes} attributes those that are false or undefined are left out
 * @param {Child[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const made = SVG_TAGS.has(name) ? document.createElementNS("http://www.w3.org/2000/svg", name) : document.createElement(name);
  made.classList.add(...classes.filter(Boolean));
  for (const [key, value] of Object.entries(attributes)) {
    // The page's security policy refuses a `style` attribute, though not this.
    if (key === "style") made.style.cssText = String(value);
    else if (value !== undefined && value !== false) made.setAttribute(key, String(value));
  }
  made.append(...present(children));
  return made;
}

/**
 * An element with no attributes but its classes.
 * @param {string} tag
 * @param {Child[]} children
 */
export const wrap = (tag, ...children) => element(tag, {}, ...children);

/** @param {Child[]} children */
const present = (children) => children.filter((child) => child !== false && child !== null && child !== undefined);

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
export const input = (id) => /** @type {HTMLInputElement} */ (byId(id));
/** @param {string} id */
export const select = (id) => /** @type {HTMLSelectElement} */ (byId(id));

/**
 * Calls of `fill` that wait until the pointer is released: a click is lost if its element is replaced under it.
 * @type {Map<string, Child[]> | null}
 */
let held = null;
addEventListener("pointerdown", ({ target }) => {
  if (target instanceof Element && target.closest("button, summary")) held ??= new Map();
});
// A click reaches the window last, so the other listeners' calls of `fill` take effect before the click is over.
addEventListener("click", release);
for (const type of ["pointercancel", "pointerup"]) {
  addEventListener(type, () => setTimeout(release));
}

function release() {
  const waiting = held ?? [];
  held = null;
  for (const [id, children] of waiting) fill(id, children);
}

/**
 * Gives an element new children, if they differ, and keeps the keyboard focus at the same position among them.
 * @param {string} id
 * @param {Child[]} children
 */
export function fill(id, children) {
  if (held) return void held.set(id, children);
  const parent = byId(id);
  const nodes = present(children).map((child) => (typeof child === "string" ? new Text(child) : child));
  if (nodes.length === parent.childNodes.length && nodes.every((node, at) => node.isEqualNode(parent.childNodes[at]))) return;
  const stops = () => /** @type {HTMLElement[]} */ ([...parent.querySelectorAll("button, summary")]);
  const focused = stops().findIndex((stop) => stop === document.activeElement);
  parent.replaceChildren(...nodes);
  if (focused >= 0) stops()[focused]?.focus({ preventScroll: true });
}

/**
 * Listens for clicks on everything, now or later, that has a `data-` attribute.
 * @param {string} name
 * @param {(value: string, event: Event, target: Element) => void} listener
 */
export function onClick(name, listener) {
  document.addEventListener("click", (event) => {
    const target = event.target instanceof Element ? event.target.closest(`[data-${name}]`) : null;
    if (target) listener(target.getAttribute(`data-${name}`) ?? "", event, target);
  });
}

/**
 * A sentence of the engine's, with what it puts in backticks set as code.
 * @param {string} text
 */
export const sentence = (text) => text.split("`").map((piece, at) => (at % 2 ? wrap("code", piece) : piece));

/** @param {[string, ...Child[]][]} rows each a term and what is said of it */
export const facts = (rows) => wrap("dl.facts", ...rows.flatMap(([term, ...said]) => [wrap("dt", term), wrap("dd", ...said)]));

/**
 * To three figures or to a whole number, with no zeros at the end. Null is what a recording does not know.
 * @param {number | null} number
 */
export const rounded = (number) => (number === null ? "?" : String(Math.abs(number) >= 1000 ? Math.round(number) : Number(number.toPrecision(3))));

/** @param {number} count */
export const counted = (count) => count.toLocaleString("en");

/**
 * As in `1:07.5`.
 * @param {number} seconds
 */
export function clock(seconds) {
  const tenths = Math.floor(seconds * 10 + 1e-6);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}
