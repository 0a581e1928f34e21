// The panel about the selected entity.

import { bar, channelName, ending, noticeText, timeline } from "./charts.js";
import { about, aboutCandidate, chosen, decision, empty, goals, link, opened, steps } from "./decision.js";
import { byId, counted, element, facts, fill, onClick, rounded, sentence, wrap } from "./dom.js";

/** @import { EntityDetails, Explanation, Failure, Memory, Order, Production } from "./api.js" */
/** @import { Child } from "./dom.js" */

/** The keys of the engine's parts that hold ids. */
const ID_KEYS = new Set(["about", "assigned", "by", "from", "leader", "of", "owner", "towards"]);
/** How many of the latest events the history lists. */
const MOST_EVENTS = 200;

/** @type {Record<string, (details: EntityDetails, explanation: Explanation) => Child[]>} */
const TABS = { decision, goals: goalsAndProduction, memory, command, history, state };

export class Inspector {
  tab = "decision";
  /** Ticks a second. */
  rate = 30;
  /** @type {EntityDetails | null} */
  details = null;
  /** @type {string | null} */
  #expected = null;

  /** @param {() => void} onTab */
  constructor(onTab) {
    onClick("tab", (tab) => {
      this.openTab(tab);
      onTab();
    });
    onClick("card", (key, event, summary) => {
      event.preventDefault();
      if (/** @type {Element} */ (event.target).closest("[data-agent]")) return;
      opened.set(key, !summary.parentElement?.hasAttribute("open"));
      this.show(this.details);
    });
  }

  /** @param {string} tab one that there is not stands for the first */
  openTab(tab) {
    this.tab = Object.hasOwn(TABS, tab) ? tab : "decision";
    for (const button of byId("tabs").children) button.ariaSelected = String(button.getAttribute("data-tab") === this.tab);
    byId("panel").scrollTop = 0;
    this.show(this.details);
  }

  /**
   * Drops what is on show, which was about someone else.
   * @param {string | null} label whom the next details will be about, if anyone
   */
  expect(label) {
    this.#expected = label;
    this.show(null);
  }

  /** @param {EntityDetails | null} details */
  show(details) {
    if (details?.agent !== this.details?.agent) opened.clear();
    this.details = details;
    const explanation = details?.explanation;
    const name = details && details.agent !== null ? details.names[details.agent] : this.#expected;
    this.#expected = name;
    byId("nobody").hidden = name !== null;
    byId("somebody").hidden = name === null;
    byId("ask").hidden = byId("tabs").hidden = !explanation;
    byId("somebody").classList.toggle("edited", !!details?.edited);
    const kind = explanation?.kind;
    fill("who", [name, kind && !name?.includes(kind) ? wrap("span.muted", kind) : null]);
    fill("timeline", details && details.agent !== null ? timeline(details, this.rate, presentActions(details.edited ? null : explanation)) : []);
    fill("gist", details && explanation ? [gist(details, explanation)] : []);
    fill("panel", !details ? empty("Waiting for the run…") : explanation ? TABS[this.tab](details, explanation) : withoutBrain(details));
    fill("answer", sentence(details?.why_not ?? "").filter(Boolean));
  }
}

/** @type {(explanation: Explanation | null | undefined) => Map<string, string>} */
function presentActions(explanation) {
  return new Map(explanation?.contests.flatMap((contest) => chosen(contest, explanation.thinks).map((it) => [channelName(contest), it.action])));
}

/** @type {(details: EntityDetails) => [string, string][]} */
const attributes = (details) => details.attributes.map(([name, value]) => [name, value ?? "unknown"]);

/** @param {EntityDetails} details */
function withoutBrain(details) {
  const { agent, tick, present, comes_at, gone_at } = details;
  if (present) return [wrap("p.note", "It has no brain, so it decides nothing."), wrap("h3", "Attributes"), facts(attributes(details))];
  if (agent === null) return empty(`It is gone: with the files as they are now, the run has not had it by tick ${tick}.`);
  const absence = `It is not in the world at tick ${tick}`;
  if (gone_at !== null) return [wrap("p.note", `${absence}: it was last seen at tick `, moment(gone_at), "."), ...history(details)];
  return comes_at === null ? empty(`${absence}.`) : [wrap("p.note", `${absence}: it is first seen at tick `, moment(comes_at), ".")];
}

/** @type {(details: EntityDetails, explanation: Explanation) => Element} */
function gist(details, { contests, goals: all, orders, active, thinks, parts, failures }) {
  /** @type {[string, ...Child[]][]} */
  const rows = [];
  const winners = contests.flatMap((contest) => chosen(contest, thinks));
  for (const it of winners) rows.push([rows.length ? "" : "Action", wrap("b", it.action), aboutCandidate(details, it)]);
  const isUnknown = thinks && contests.some(({ candidates }) => candidates.some((it) => it.standing === "unknown"));
  if (!winners.length) rows.push(["Action", wrap("span.muted", isUnknown && details.edited ? "unknown" : "nothing")]);
  const goesOn = active.filter((path) => winners.some((it) => it.action === path[0] && it.running_since !== null));
  for (const path of goesOn.filter((it) => it.length > 2)) rows.push(["Running", steps(path, path.length - 1)]);
  for (const it of all.filter((goal) => goal.standing === "pursued")) rows.push(["Plan", `${it.goal}: `, steps(it.plan, it.step)]);
  if (parts.production !== "unknown" && parts.production?.saving_for) rows.push(["Saving for", wrap("b", parts.production.saving_for)]);
  for (const it of orders.slice(0, 1)) rows.push(["Order", ...order(details, it)]);
  for (const it of failures.slice(0, 1)) rows.push(["Last failure", ...failure(it)]);
  return facts(rows);
}

/** @type {(failure: Failure) => Child[]} */
function failure({ action, leaf, why, tick, count }) {
  const when = wrap("span.muted", " at tick ", moment(tick), count > 1 && `, ${counted(count)} times in a row`);
  return [`${action} › `, wrap("b", leaf), ": ", wrap("span.failed", ...sentence(why)), when];
}

/** @type {(details: EntityDetails, order: Order) => Child[]} */
function order(details, { order: name, context, issuer }) {
  return [wrap("b", name), wrap("span.muted", " from "), issuer === null ? "the game" : link(details, issuer), wrap("div", about(details, context))];
}

/** @type {(heads: string[], rows: Element[][]) => Element} */
function table(heads, rows) {
  return wrap("table", wrap("tr", ...heads.map((head) => wrap("th", head))), ...rows.map((cells) => wrap("tr", ...cells)));
}

/** @type {(details: EntityDetails, explanation: Explanation) => Child[]} */
function goalsAndProduction(details, explanation) {
  const economy = explanation.parts.production;
  if (!economy) return goals(details, explanation);
  const purchases = economy === "unknown" ? part(details, "production", economy) : production(details, economy);
  return [...purchases, ...(explanation.goals.length ? goals(details, explanation) : [])];
}

/** @type {(details: EntityDetails, economy: Production) => Child[]} */
function production(details, { making, waiting, resources, build_order: order, no_build_order: whyNoOrder }) {
  /** @param {number | null} figure */
  const cell = (figure) => wrap("td", figure === null ? "" : rounded(figure));
  const queued = waiting.map(({ product, for: purpose, want, waits_on: obstacle }) => {
    return [wrap("td", wrap("b", product)), wrap("td.muted", purpose ?? want ?? "an action"), wrap("td", ...sentence(obstacle))];
  });
  const planned = order ? wrap("p", order.join(" › ")) : whyNoOrder && wrap("p.muted", "There is none: ", ...sentence(whyNoOrder));
  const started = making.map((it) => [wrap("td", wrap("b", it.product)), wrap("td", link(details, it.by)), wrap("td", moment(it.since))]);
  const stocks = resources.map((it) => [wrap("td", it.resource), ...[it.free, it.short, it.income, it.workers].map(cell)]);
  return [
    wrap("h3", "Waiting"),
    queued.length ? table(["Product", "For", "Waits on"], queued) : wrap("p.muted", "No purchase is waiting."),
    ...(planned ? [wrap("h3", "Build order"), planned] : []),
    wrap("h3", "Being made"),
    started.length ? table(["Product", "By", "Since"], started) : wrap("p.muted", "Nothing is being made."),
    wrap("h3", "Resources"),
    table(["Resource", "Free", "Short", "Income", "Workers"], stocks),
  ];
}

/** @type {(details: EntityDetails, explanation: Explanation) => Child[]} */
function memory(details, { parts }) {
  /** @param {Memory} it */
  const row = (it) => [
    wrap("td", link(details, it.of)),
    wrap("td", it.sensed ? "now" : `${rounded(it.age)} s ago`),
    element("td", { title: rounded(it.confidence) }, bar(it.confidence)),
    wrap("td.muted", ...inline(details, { at: it.position, ...it.known }, "")),
  ];
  if (!parts.memory) return empty("It remembers nothing.");
  if (parts.memory === "unknown") return part(details, "memory", parts.memory);
  return [
    wrap("h3", "Memory"),
    table(["Of", "Sensed", "Confidence", "Known"], parts.memory.map(row)),
    wrap("p.note", "Violet rings on the map are where it believes them to be."),
  ];
}

/** @type {(details: EntityDetails, explanation: Explanation) => Child[]} */
function command(details, { superiors, orders, parts }) {
  const { members, headcount } = details;
  if (!superiors.length && !headcount && !orders.length) return empty("It commands nobody, and nobody commands it.");
  const below = members.map((member) => wrap("li", link(details, member)));
  if (headcount > members.length) below.push(wrap("li.muted", `and ${counted(headcount - members.length)} more`));
  const own = wrap("ul.chain", wrap("li", wrap("b", details.names[String(details.agent)]), wrap("ul.chain", ...below)));
  /** @type {(it: Order) => [string, ...Child[]]} */
  const held = (it) => [
    it.state === "accepted" ? "In force" : "Waiting",
    ...order(details, it),
    wrap("div.muted", "since tick ", moment(it.since), `, priority ${rounded(it.priority)}`),
  ];
  return [
    wrap("h3", "Chain of command"),
    superiors.reduce((inner, superior) => wrap("ul.chain", wrap("li", link(details, superior), inner)), own),
    wrap("h3", "Orders"),
    orders.length ? facts(orders.map(held)) : wrap("p.muted", "It holds none."),
    ...part(details, "membership", parts.membership),
  ];
}

/** @param {number} tick */
const moment = (tick) => element("button.link", { "data-tick": tick }, String(tick));

/** @param {EntityDetails} details */
function history({ history: { spans, notices, start } }) {
  const events = [
    ...notices.map((it) => ({ tick: it.tick, cells: [wrap("td.muted", ...sentence(noticeText(it))), wrap("td")] })),
    ...spans.map((it) => ({ tick: it.start, cells: [wrap("td", it.title), wrap(`td.${it.outcome ?? ""}`, ...sentence(ending(it)))] })),
  ];
  const latest = events.sort((a, b) => a.tick - b.tick).reverse().slice(0, MOST_EVENTS);
  if (!latest.length) return empty(`Nothing has happened to it since tick ${start}.`);
  return [wrap("h3", "Latest first"), table(["Tick", "What", "End"], latest.map(({ tick, cells }) => [wrap("td", moment(tick)), ...cells]))];
}

/** @type {(details: EntityDetails, explanation: Explanation) => Child[]} */
function state(details, { parts, failures }) {
  const rest = Object.entries(parts).filter(([name]) => !["memory", "membership", "production"].includes(name));
  const shown = [...part(details, "attributes", Object.fromEntries(attributes(details))), ...rest.flatMap(([name, value]) => part(details, name, value))];
  if (failures.length) shown.unshift(wrap("h3", "Latest failures"), ...failures.map((it) => wrap("p", ...failure(it))));
  return shown.length ? shown : empty("It has no attributes or other state.");
}

/**
 * Whatever a part of the engine holds, under its name.
 * @type {(details: EntityDetails, name: string, value: unknown) => Child[]}
 */
function part(details, name, value) {
  if (value === "unknown") return [wrap("h3", name), wrap("p.muted", "Unknown: it depends on a value that was not recorded.")];
  const entries = Object.entries(value ?? {}).filter(([, held]) => held !== null);
  if (!entries.length) return [];
  if (Array.isArray(value)) return [wrap("h3", name), ...value.map((item) => wrap("p", ...inline(details, item, "")))];
  return [wrap("h3", name), facts(entries.map(([key, held]) => [key, ...inline(details, held, name === "attributes" ? "" : key)]))];
}

/** @type {(details: EntityDetails, value: unknown, key: string) => Child[]} */
function inline(details, value, key) {
  /** @type {(pieces: Child[][], between: string) => Child[]} */
  const joined = (pieces, between) => pieces.flatMap((piece, at) => (at ? [between, ...piece] : piece));
  if (ID_KEYS.has(key) && Object.hasOwn(details.names, String(value))) return [link(details, String(value))];
  if (Array.isArray(value)) return joined(value.map((item) => inline(details, item, key)), ", ");
  if (typeof value !== "object" || value === null) return [typeof value === "number" ? rounded(value) : String(value)];
  const known = Object.entries(value).filter(([, held]) => held !== null);
  return joined(known.map(([name, held]) => [wrap("span.muted", `${name} `), ...inline(details, held, name)]), " · ");
}
