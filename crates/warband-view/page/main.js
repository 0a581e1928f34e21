// Joins the page's parts, and follows the server's status.

import { Address } from "./address.js";
import { Refusal, fetchStatus, isUnanswered } from "./api.js";
import { diagnostics } from "./diagnostics.js";
import { byId, element, fill, input, onClick, select } from "./dom.js";
import { FIELD } from "./frame.js";
import { Inspector } from "./inspector.js";
import { MapView } from "./map.js";
import { showNotes } from "./notes.js";
import { setOrder } from "./palette.js";
import { Player } from "./player.js";
import { Selection } from "./selection.js";
import { showSidebar } from "./sidebar.js";
import { Transport } from "./transport.js";
import { WhatIfPanel } from "./what-if.js";

/** @import { Status } from "./api.js" */

/** In the order of their keys, from 1. */
const OVERLAYS = ["squads", "orders", "routes", "targets", "labels", "influence"];
/** Milliseconds between asking whether the files have changed, and between updates of the lists and the address. */
const POLL = 400;
const LIST_INTERVAL = 400;
/** Pixels that a key pans by, and the factor that one zooms by. */
const PAN = 80;
const ZOOM = 1.5;
const HEALTHY = { scenario: "Watching files", recording: "Recorded game", live: "Running game" };

const address = new Address(readChoices, applyChoices);
const selection = new Selection();
/** @type {import("./map.js").View} */
const view = { colouring: "side", singledOut: null, overlays: new Set(), selected: null, follows: false, memories: [], changed: [] };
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
  detailsQuery: () => (selection.isEmpty ? null : { ...selection.query, why_not: select("why-not").value || null, ...whatIf.detailsQuery }),
  showFrame(frame, before) {
    const { sides, agents, objects } = frame.header.first_seen;
    setOrder({ side: sides, kind: [...new Set([...agents, ...objects])], agents, objects });
    if (!before && !address.choices.has("colour")) chooseColouring(frame);
    selection.follow(frame, before);
    view.selected = selection.id;
    document.body.dataset.now = String(frame.tick);
    map.show(frame);
    areListsStale = true;
  },
  showDetails(details) {
    selection.learn(details);
    if (view.selected !== selection.id) showSelected();
    inspector.show(details);
    markMemories();
  },
  showFailure(error) {
    if (error instanceof Refusal) {
      transport.announce(error.message);
      choose(null);
    } else if (!isUnanswered(error)) reportError(error);
  },
});
const transport = new Transport(player, () => address.leave());
/** @type {WhatIfPanel} */
const whatIf = new WhatIfPanel(player, {
  showStatus,
  markChanged(agents) {
    view.changed = agents;
    map.isStale = true;
  },
});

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
  if (id !== null) whatIf.open(false);
  if (id === selection.id && (id !== null || selection.isEmpty)) return;
  address.leave();
  setSelection(id);
  const place = player.frame?.place(player.frame.row(id));
  if (place && !map.camera.sees(...map.camera.toScreen(place), 0)) map.camera.centre(place);
}

/** @param {string | null} who an id or a name */
function setSelection(who) {
  selection.set(who, player.frame);
  inspector.expect(selection.isEmpty ? null : selection.label);
  player.forgetDetails();
  follow(view.follows);
  showSelected();
}

function showSelected() {
  view.selected = selection.id;
  markMemories();
  player.refresh();
}

/** @param {number} tick */
function jump(tick) {
  address.leave();
  player.seek(tick);
}

/** @returns {import("./address.js").Choices | null} */
function readChoices() {
  if (!player.frame) return null;
  const { x, y, scale, isFitted } = map.camera;
  return {
    tick: player.followsGame ? null : Math.floor(player.time),
    agent: selection.address,
    tab: inspector.tab === "decision" ? null : inspector.tab,
    why: select("why-not").value || null,
    colour: view.colouring,
    only: view.singledOut,
    overlays: [...view.overlays].join(),
    influence: view.overlays.has("influence") ? select("influences").value : null,
    view: isFitted ? null : [x, y, scale].map((it) => Number(it.toPrecision(6))).join(),
    follow: view.follows ? 1 : null,
    ...whatIf.choices,
  };
}

/** What an address leaves out, or gets wrong, is as on a fresh page. @param {URLSearchParams} choices */
function applyChoices(choices) {
  for (const [id, key] of [["colouring", "colour"], ["influences", "influence"], ["why-not", "why"]]) {
    select(id).value = choices.get(key) ?? "";
    select(id).selectedIndex = Math.max(select(id).selectedIndex, 0);
  }
  const overlays = choices.get("overlays")?.split(",");
  for (const name of OVERLAYS) input(name).checked = overlays?.includes(name) ?? input(name).defaultChecked;
  const [x, y, scale] = (choices.get("view") ?? "").split(",").map(Number);
  if (Number.isFinite(x + y + scale) && scale > 0) map.camera.lookAt([x, y], scale);
  else map.camera.fit();
  player.keep(Math.max(0, Math.min(Math.floor(Number(choices.get("tick"))) || 0, 2 ** 32 - 1)));
  if (player.isLive && !choices.has("tick")) player.followGame();
  whatIf.choose(choices);
  readOptions();
  if (player.frame && !choices.has("colour")) chooseColouring(player.frame);
  view.singledOut = choices.get("only");
  inspector.openTab(choices.get("tab") ?? "");
  setSelection(choices.get("agent") || null);
  follow(choices.has("follow"));
}

function markMemories() {
  const memories = inspector.tab === "memory" && inspector.details?.explanation?.parts.memory;
  view.memories = Array.isArray(memories) ? memories : [];
  map.isStale = true;
}

/** @param {boolean} follows */
function follow(follows) {
  view.follows = follows && !selection.isEmpty;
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

/** A recording's specs may change from tick to tick. @param {Status} next */
function showSpecs({ influences, actions, orders }) {
  if (JSON.stringify([influences, actions, orders]) === JSON.stringify([status?.influences, status?.actions, status?.orders])) return;
  offer("influences", influences.map((name) => [name, name]));
  offer("why-not", [["", "choose an action…"], ...actions.toSorted().map((name) => /** @type {[string, string]} */ ([name, name]))]);
  input("influence").disabled = !influences.length;
  setOrder({ action: actions, order: orders });
}

/** @param {Status} next */
function showRun(next) {
  document.title = `${next.name} · Warband`;
  document.body.dataset.source = next.source;
  fill("name", [next.name]);
  fill("description", [next.description]);
  fill("seed", [`seed ${next.seed}`]);
  byId("name").title = next.name;
  byId("description").title = next.description;
  [map.places, player.isLive] = [next.places, next.source === "live"];
  transport.rate = inspector.rate = next.rate;
  if (status) transport.announce(player.isLive ? "The game has started again" : "The files changed, so the scenario ran again");
  else applyChoices(address.choices);
  readOptions();
}

/** @param {Status} next */
function showStatus(next) {
  player.ticks = next.ticks;
  showSpecs(next);
  if (next.version !== status?.version) showRun(next);
  status = next;
  whatIf.showStatus(next);
  const title = next.source === "scenario" ? "The files have errors. The map shows the last version that had none." : "This page cannot keep up to date.";
  if (next.error) showHealth(next.source === "scenario" ? "Errors in files" : "Error", title, next.error);
  else showHealth(HEALTHY[next.source]);
}

/** @type {(link: string, title?: string, text?: string) => void} with no title, all is well */
function showHealth(link, title = "", text = "") {
  fill("link", [link]);
  fill("error-title", [title]);
  fill("error-text", text ? diagnostics(text) : []);
  byId("link").classList.toggle("broken", !!title);
  byId("error").hidden = !title;
}

async function poll() {
  const next = await fetchStatus().catch((error) => (error instanceof Refusal ? error : null));
  setTimeout(poll, POLL);
  if (!next) showHealth("Disconnected", "The viewer has stopped. Start it again, and this page will carry on.");
  else if (next instanceof Refusal) showHealth("Waiting", "There is nothing to show yet.", next.message);
  else showStatus(next);
}

function showLists() {
  if (!player.frame) return;
  areListsStale = false;
  showSidebar(player.frame, view, map.terrains);
  showNotes(player.frame);
}

/** Dims the inspector and the timeline while they are about another tick or run than the one that is wanted. */
function showStaleness() {
  const { details } = inspector;
  const isOld = !!details && (details.version !== player.frame?.header.version || (!player.isPlaying && details.tick !== player.wanted));
  document.body.classList.toggle("stale", isOld || (!!details && player.isSeeking));
}

let lastDrawn = 0;
let listsDue = 0;

/** @param {number} now */
function animate(now) {
  requestAnimationFrame(animate);
  transport.update((now - lastDrawn) / 1000);
  lastDrawn = now;
  map.draw();
  showStaleness();
  whatIf.update();
  if (now >= listsDue) {
    if (areListsStale) showLists();
    address.write();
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
  home: () => jump(0),
  end: () => (player.isLive ? player.followGame() : jump(player.last)),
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
  escape: () => (transport.isSlowSeek ? player.stop() : choose(null)),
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
  if (target.matches("[type=search], [type=number], textarea")) return void (event.key === "Escape" && target.blur());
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
input("search").addEventListener("keydown", ({ key }) => {
  const first = key === "Enter" && byId("roster").querySelector("button");
  if (!first) return;
  first.click();
  input("search").blur();
});
onClick("agent", choose);
onClick("tick", (tick) => {
  player.isPlaying = false;
  jump(Number(tick));
});
onClick("place", (place) => {
  const [x, y] = place.split(",").map(Number);
  follow(false);
  if (!map.camera.sees(...map.camera.toScreen([x, y]), 0)) map.camera.centre([x, y]);
});
onClick("legend", (word) => {
  view.singledOut = view.singledOut === word ? null : word;
  map.isStale = true;
  showLists();
});

await poll();
requestAnimationFrame(animate);
