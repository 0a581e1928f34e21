// The panel about the selected entity.

import { bar, ending, timeline } from "./charts.js";
import { about, decision, empty, goals, isWinner, link, opened, steps } from "./decision.js";
import { byId, counted, element, facts, fill, onClick, rounded, sentence, wrap } from "./dom.js";

/** @import { Dossier, Explanation, Memory, Order } from "./api.js" */
/** @import { Child } from "./dom.js" */

/** The keys of the engine's parts that hold ids. */
const ID_KEYS = new Set(["about", "assigned", "by", "from", "leader", "of", "owner", "towards"]);
/** How many of the latest events the history lists. */
const MOST_EVENTS = 200;

/** @type {Record<string, (dossier: Dossier, explanation: Explanation) => Child[]>} */
const TABS = { decision, goals, memory, command, history, state };

export class Inspector {
  tab = "decision";
  /** Ticks a second. */
  rate = 30;
  /** @type {Dossier | null} */
  dossier = null;

  /** @param {() => void} onTab */
  constructor(onTab) {
    onClick("tab", (tab) => {
      this.tab = tab;
      for (const button of byId("tabs").children) button.ariaSelected = String(button.getAttribute("data-tab") === tab);
      byId("panel").scrollTop = 0;
      this.show(this.dossier);
      onTab();
    });
    onClick("card", (key, event, summary) => {
      event.preventDefault();
      if (/** @type {Element} */ (event.target).closest("[data-agent]")) return;
      opened.set(key, !summary.parentElement?.hasAttribute("open"));
      this.show(this.dossier);
    });
  }

  /** @param {Dossier | null} dossier */
  show(dossier) {
    if (dossier?.agent !== this.dossier?.agent) opened.clear();
    this.dossier = dossier;
    const explanation = dossier?.explanation;
    byId("nobody").hidden = !!dossier;
    byId("somebody").hidden = !dossier;
    byId("ask").hidden = byId("tabs").hidden = !explanation;
    fill("timeline", dossier ? timeline(dossier, this.rate) : []);
    if (!dossier) return;
    const [name, kind] = [dossier.names[dossier.agent], explanation?.kind];
    fill("who", [name, kind && !name.includes(kind) ? wrap("span.muted", kind) : null]);
    fill("gist", explanation ? [gist(dossier, explanation)] : []);
    fill("panel", explanation ? TABS[this.tab](dossier, explanation) : mindless(dossier));
    fill("answer", sentence(dossier.why_not ?? "").filter(Boolean));
  }
}

/** @param {Dossier} dossier */
function mindless(dossier) {
  if (!dossier.present) return empty(`It is not in the world at tick ${dossier.tick}: it is gone, or yet to come.`);
  return [wrap("p.note", "It has no brain, so it decides nothing."), wrap("h3", "Attributes"), facts(dossier.attributes)];
}

/** @type {(dossier: Dossier, explanation: Explanation) => Element} */
function gist(dossier, { contests, goals: all, orders, active, thinks }) {
  /** @type {[string, ...Child[]][]} */
  const rows = [];
  const winners = contests.flatMap((contest) => contest.candidates.filter((it) => (thinks ? isWinner(it) : it.running_since !== null)));
  for (const it of winners) rows.push([rows.length ? "" : "Action", wrap("b", it.action), about(dossier, it.context)]);
  if (!winners.length) rows.push(["Action", wrap("span.muted", "nothing")]);
  for (const path of active.filter((it) => it.length > 2)) rows.push(["Running", steps(path, path.length - 1)]);
  for (const it of all.filter((goal) => goal.standing === "pursued")) rows.push(["Plan", `${it.goal}: `, steps(it.plan, it.step)]);
  for (const it of orders.slice(0, 1)) rows.push(["Order", ...order(dossier, it)]);
  return facts(rows);
}

/** @type {(dossier: Dossier, order: Order) => Child[]} */
function order(dossier, { order: name, context, issuer }) {
  return [wrap("b", name), wrap("span.muted", " from "), issuer === null ? "the game" : link(dossier, issuer), wrap("div", about(dossier, context))];
}

/** @type {(heads: string[], rows: Element[][]) => Element} */
function table(heads, rows) {
  return wrap("table", wrap("tr", ...heads.map((head) => wrap("th", head))), ...rows.map((cells) => wrap("tr", ...cells)));
}

/** @type {(dossier: Dossier, explanation: Explanation) => Child[]} */
function memory(dossier, { parts }) {
  /** @param {Memory} it */
  const row = (it) => [
    wrap("td", link(dossier, it.of)),
    wrap("td", it.sensed ? "now" : `${rounded(it.age)} s ago`),
    element("td", { title: rounded(it.confidence) }, bar(it.confidence)),
    wrap("td.muted", ...inline(dossier, { at: it.position, ...it.known }, "")),
  ];
  if (!parts.memory) return empty("It remembers nothing.");
  return [
    wrap("h3", "Memory"),
    table(["Of", "Sensed", "Confidence", "Known"], parts.memory.map(row)),
    wrap("p.note", "Violet rings on the map are where it believes them to be."),
  ];
}

/** @type {(dossier: Dossier, explanation: Explanation) => Child[]} */
function command(dossier, { superiors, orders, parts }) {
  const { members, headcount } = dossier;
  if (!superiors.length && !headcount && !orders.length) return empty("It commands nobody, and nobody commands it.");
  const below = members.map((member) => wrap("li", link(dossier, member)));
  if (headcount > members.length) below.push(wrap("li.muted", `and ${counted(headcount - members.length)} more`));
  const own = wrap("ul.chain", wrap("li", wrap("b", dossier.names[dossier.agent]), wrap("ul.chain", ...below)));
  /** @type {(it: Order) => [string, ...Child[]]} */
  const held = (it) => [
    it.state === "accepted" ? "In force" : "Waiting",
    ...order(dossier, it),
    wrap("div.muted", "since tick ", moment(it.since), `, priority ${rounded(it.priority)}`),
  ];
  return [
    wrap("h3", "Chain of command"),
    superiors.reduce((inner, superior) => wrap("ul.chain", wrap("li", link(dossier, superior), inner)), own),
    wrap("h3", "Orders"),
    orders.length ? facts(orders.map(held)) : wrap("p.muted", "It holds none."),
    ...part(dossier, "membership", parts.membership),
  ];
}

/** @param {number} tick */
const moment = (tick) => element("button.link", { "data-tick": tick }, String(tick));

/** @param {Dossier} dossier */
function history({ history: { spans, notices, start } }) {
  const events = [
    ...notices.map((it) => ({ tick: it.tick, cells: [wrap("td.muted", `${it.what.replaceAll("_", " ")} ${it.title}`), wrap("td")] })),
    ...spans.map((it) => ({ tick: it.start, cells: [wrap("td", it.title), wrap(`td.${it.outcome ?? ""}`, ending(it))] })),
  ];
  const latest = events.sort((a, b) => a.tick - b.tick).reverse().slice(0, MOST_EVENTS);
  if (!latest.length) return empty(`Nothing has happened to it since tick ${start}.`);
  return [wrap("h3", "Latest first"), table(["Tick", "What", "End"], latest.map(({ tick, cells }) => [wrap("td", moment(tick)), ...cells]))];
}

/** @type {(dossier: Dossier, explanation: Explanation) => Child[]} */
function state(dossier, { parts }) {
  const rest = Object.entries(parts).filter(([name]) => name !== "memory" && name !== "membership");
  const shown = [...part(dossier, "attributes", Object.fromEntries(dossier.attributes)), ...rest.flatMap(([name, value]) => part(dossier, name, value))];
  return shown.length ? shown : empty("It has no attributes or other state.");
}

/**
 * Whatever a part of the engine holds, under its name.
 * @type {(dossier: Dossier, name: string, value: unknown) => Child[]}
 */
function part(dossier, name, value) {
  const entries = Object.entries(value ?? {}).filter(([, held]) => held !== null);
  if (!entries.length) return [];
  if (Array.isArray(value)) return [wrap("h3", name), ...value.map((item) => wrap("p", ...inline(dossier, item, "")))];
  return [wrap("h3", name), facts(entries.map(([key, held]) => [key, ...inline(dossier, held, name === "attributes" ? "" : key)]))];
}

/** @type {(dossier: Dossier, value: unknown, key: string) => Child[]} */
function inline(dossier, value, key) {
  /** @type {(pieces: Child[][], between: string) => Child[]} */
  const joined = (pieces, between) => pieces.flatMap((piece, at) => (at ? [between, ...piece] : piece));
  if (ID_KEYS.has(key) && Object.hasOwn(dossier.names, String(value))) return [link(dossier, String(value))];
  if (Array.isArray(value)) return joined(value.map((item) => inline(dossier, item, key)), ", ");
  if (typeof value !== "object" || value === null) return [typeof value === "number" ? rounded(value) : String(value)];
  const known = Object.entries(value).filter(([, held]) => held !== null);
  return joined(known.map(([name, held]) => [wrap("span.muted", `${name} `), ...inline(dossier, held, name)]), " · ");
}
