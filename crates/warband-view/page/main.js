// Joins the page's parts, and follows the server's status.

import { Refusal, fetchStatus } from "./api.js";
import { byId, element, fill, input, onClick, select } from "./dom.js";
import { FIELD } from "./frame.js";
import { Inspector } from "./inspector.js";
import { MapView } from "./map.js";
import { Player } from "./player.js";
import { showSidebar } from "./sidebar.js";
import { Transport } from "./transport.js";

/** @import { Status } from "./api.js" */

/** In the order of their keys, from 1. */
const OVERLAYS = ["squads", "orders", "routes", "targets", "labels", "influence"];
/** Milliseconds between asking whether the files have changed, and between updates of the lists and the address. */
const POLL = 400;
const LIST_INTERVAL = 400;
/** Pixels that a key pans by, and the factor that one zooms by. */
const PAN = 80;
const ZOOM = 1.5;

const address = new URLSearchParams(location.hash.slice(1));
/** @type {import("./map.js").View} */
const view = { colouring: "side", singledOut: null, overlays: new Set(), selected: address.get("agent"), follows: false, memories: [] };
/** @type {Status | null} */
let status = null;
let areListsStale = false;

const inspector = new Inspector(markMemories);
const map = new MapView(view, {
  picked: choose,
  moved(isPan) {
    if (isPan) follow(false);
    if (view.overlays.has("routes")) player.refresh();
    map.isStale = true;
  },
});
/** @type {Player} */
const player = new Player({
  frameQuery: () => ({
    terrain: player.frame?.header.terrain,
    selected: view.selected,
    influence: view.overlays.has("influence") ? select("influences").value : null,
    routes: view.overlays.has("routes") ? [map.camera.toWorld(0, 0), map.camera.toWorld(map.camera.width, map.camera.height)].join() : null,
  }),
  detailsQuery: () => (view.selected ? { id: view.selected, why_not: select("why-not").value || null } : null),
  showFrame(frame) {
    if (!document.body.dataset.now) chooseColouring(frame);
    document.body.dataset.now = String(frame.tick);
    map.show(frame);
    areListsStale = true;
  },
  showDetails(details) {
    inspector.show(details);
    markMemories();
  },
  showFailure(error) {
    if (error instanceof Refusal) {
      transport.announce(error.message);
      choose(null);
    } else if (!(error instanceof TypeError)) reportError(error);
  },
});
const transport = new Transport(player);

/**
 * Starts with the first colouring that has anything to show.
 * @param {import("./frame.js").Frame} frame
 */
function chooseColouring(frame) {
  if (frame.ids.some((_, row) => frame.get(row, FIELD.side) >= 0)) return;
  select("colouring").value = "kind";
  readOptions();
}

/** @param {string | null} id */
function choose(id) {
  view.selected = id;
  if (!id) {
    inspector.show(null);
    player.forgetDetails();
    follow(false);
  }
  const place = player.frame?.place(player.frame.row(id));
  if (place && !map.camera.sees(...map.camera.toScreen(place), 0)) map.camera.centre(place);
  markMemories();
  player.refresh();
}

function markMemories() {
  view.memories = (inspector.tab === "memory" && inspector.details?.explanation?.parts.memory) || [];
  map.isStale = true;
}

/** @param {boolean} follows */
function follow(follows) {
  view.follows = follows && !!view.selected;
  byId("follow").ariaPressed = String(view.follows);
  map.isStale = true;
}

function readOptions() {
  const colouring = /** @type {typeof view.colouring} */ (select("colouring").value);
  if (colouring !== view.colouring) Object.assign(view, { colouring, singledOut: null });
  view.overlays = new Set(OVERLAYS.filter((name) => input(name).checked && !input(name).disabled));
  select("influences").hidden = !view.overlays.has("influence") || select("influences").length < 2;
  player.refresh();
}

/** @type {(id: string, options: [value: string, text: string][]) => void} */
function offer(id, options) {
  const chosen = select(id).value;
  select(id).replaceChildren(...options.map(([value, text]) => element("option", { value, selected: value === chosen }, text)));
}

/** @param {Status} next */
function showRun(next) {
  document.title = `${next.name} · Warband`;
  fill("name", [next.name]);
  fill("description", [next.description]);
  fill("seed", [`seed ${next.seed}`]);
  byId("description").title = next.description;
  offer("influences", next.influences.map((name) => [name, name]));
  offer("why-not", [["", "choose an action…"], ...[...next.actions].sort().map((name) => /** @type {[string, string]} */ ([name, name]))]);
  input("influence").disabled = !next.influences.length;
  [map.camera.world, map.places, player.ticks] = [next.size, next.places, next.ticks];
  transport.rate = inspector.rate = next.rate;
  if (map.camera.isFitted) map.camera.fit();
  if (status) transport.announce("The files changed, so the scenario ran again");
  else player.time = Math.max(0, Math.min(Number(address.get("tick")) || 0, next.ticks));
  status = next;
  readOptions();
}

/** @type {(link: string, title?: string, text?: string) => void} with no title, all is well */
function showHealth(link, title = "", text = "") {
  fill("link", [link]);
  fill("error-title", [title]);
  fill("error-text", [text || null]);
  byId("link").classList.toggle("broken", !!title);
  byId("error").hidden = !title;
}

async function poll() {
  const next = await fetchStatus().catch(() => null);
  setTimeout(poll, POLL);
  if (!next) return showHealth("Disconnected", "The viewer has stopped. Start it again, and this page will carry on.");
  if (next.version !== status?.version) showRun(next);
  if (next.error) showHealth("Errors in files", "The files have errors. The map shows the last version that had none.", next.error);
  else showHealth("Watching files");
}

function showLists() {
  if (!player.frame) return;
  areListsStale = false;
  showSidebar(player.frame, view, map.terrains);
  history.replaceState(null, "", `#tick=${player.wanted}${view.selected ? `&agent=${view.selected}` : ""}`);
}

let lastDrawn = 0;
let listsDue = 0;

/** @param {number} now */
function animate(now) {
  requestAnimationFrame(animate);
  transport.update((now - lastDrawn) / 1000);
  lastDrawn = now;
  map.draw();
  if (areListsStale && now >= listsDue) {
    showLists();
    listsDue = now + LIST_INTERVAL;
  }
}

/** @type {(id: string, by: number, wraps?: boolean) => void} */
function turn(id, by, wraps = false) {
  const { selectedIndex, length } = select(id);
  select(id).selectedIndex = wraps ? (selectedIndex + by) % length : Math.max(0, Math.min(selectedIndex + by, length - 1));
  readOptions();
}

/** @type {Record<string, (event: KeyboardEvent) => void>} */
const KEYS = {
  " ": () => player.toggle(),
  arrowleft: ({ shiftKey }) => player.step(shiftKey ? -transport.rate : -1),
  arrowright: ({ shiftKey }) => player.step(shiftKey ? transport.rate : 1),
  home: () => player.seek(0),
  end: () => player.seek(player.last),
  "[": () => turn("speed", -1),
  "]": () => turn("speed", 1),
  w: () => map.pan(0, -PAN),
  a: () => map.pan(-PAN, 0),
  s: () => map.pan(0, PAN),
  d: () => map.pan(PAN, 0),
  "+": () => map.zoom(ZOOM),
  "=": () => map.zoom(ZOOM),
  "-": () => map.zoom(1 / ZOOM),
  0: () => map.fit(),
  c: () => turn("colouring", 1, true),
  f: () => follow(!view.follows),
  u: () => inspector.details?.explanation?.superiors.slice(0, 1).forEach((owner) => choose(String(owner))),
  escape: () => choose(null),
  "/": () => input("search").select(),
  "?": () => shortcuts.showModal(),
  ...Object.fromEntries(OVERLAYS.map((name, at) => [at + 1, () => input(name).click()])),
};

/** Whether the focus was last moved by the pointer. Space then plays, and does not press that control again. */
let isPointing = true;
addEventListener("pointerdown", () => (isPointing = true));
addEventListener("keydown", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  isPointing &&= event.key !== "Tab";
  if (target.matches("[type=search], [type=number]")) return void (event.key === "Escape" && target.blur());
  const isTaken = !isPointing && (target.matches("select") || (event.key === " " && target.matches("button, summary, [type=checkbox]")));
  const action = KEYS[event.key.toLowerCase()];
  if (!action || isTaken || shortcuts.open || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  if (isPointing) target.blur();
  action(event);
});

const shortcuts = /** @type {HTMLDialogElement} */ (byId("keys"));
shortcuts.onclick = () => shortcuts.close();
byId("show-keys").onclick = () => shortcuts.showModal();
byId("zoom-in").onclick = () => map.zoom(ZOOM);
byId("zoom-out").onclick = () => map.zoom(1 / ZOOM);
byId("fit").onclick = () => map.fit();
byId("follow").onclick = () => follow(!view.follows);
byId("close").onclick = () => choose(null);
for (const id of [...OVERLAYS, "colouring", "influences", "why-not"]) byId(id).onchange = readOptions;
input("search").oninput = showLists;
input("search").addEventListener("keydown", ({ key }) => key === "Enter" && byId("roster").querySelector("button")?.click());
onClick("agent", choose);
onClick("tick", (tick) => player.step(Number(tick) - player.wanted));
onClick("legend", (word) => {
  view.singledOut = view.singledOut === word ? null : word;
  map.isStale = true;
  showLists();
});

await poll();
requestAnimationFrame(animate);
