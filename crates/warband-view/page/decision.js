// An agent's candidates and goals, as cards that open to show how each came by its score.

import { bar, channelName, curve } from "./charts.js";
import { counted, element, rounded, sentence, wrap } from "./dom.js";

/** @import { Breakdown, Candidate, Context, Contest, EntityDetails, Explanation, Factor, Goal, Id } from "./api.js" */
/** @import { Child } from "./dom.js" */

/**
 * @typedef {object} Card
 * @property {string} key tells it from the others, from tick to tick
 * @property {Child[]} title
 * @property {string} verdict
 * @property {"won" | "out" | ""} result
 * @property {number} fraction of the best score
 * @property {number | null} score
 * @property {() => Child[]} body
 */

/** Cards that the user has opened or closed. Of the rest, winners are open. @type {Map<string, boolean>} */
export const opened = new Map();

/** @type {(details: EntityDetails, id: Id) => Element} */
export const link = (details, id) => {
  const name = details.names[id] ?? `#${id}`;
  // An id may be a name of the specs', such as a product, which is nobody to select.
  return String(id).startsWith("name:") ? wrap("span", name) : element("button.link", { "data-agent": id }, name);
};

/**
 * Each key goes by its name, since a place or an amount need have nothing to do with the target.
 * @type {(details: EntityDetails, context: Context, whose?: string) => Element}
 */
export function about(details, { target, item, place, amount, amount_is }, whose = "") {
  const source = amount_is ?? "as it was fetched or offered";
  return wrap(
    "span.context",
    target !== null && wrap("span.muted", "target ", link(details, target)),
    item !== null && wrap("span.muted", "item ", link(details, item)),
    place && wrap("span.muted", `${whose}place ${place.map((it) => it.toFixed(1)).join(", ")}`),
    amount !== null && element("span.muted.amount", { title: source }, `${whose}amount ${rounded(amount)}, `, ...sentence(source)),
  );
}

/** @type {(details: EntityDetails, candidate: Candidate) => Element} */
export function aboutCandidate(details, { context, offered_by }) {
  const order = details.explanation?.orders[0]?.context;
  const isOrders = offered_by === "orders" && String(order?.place) === String(context.place) && order?.amount === context.amount;
  return about(details, context, isOrders ? "order's " : "");
}

/** @type {(names: string[], current: number | null) => Element} */
export function steps(names, current) {
  /** @type {(at: number) => string} */
  const state = (at) => (at === current ? "current" : at < (current ?? 0) ? "past" : "");
  return wrap("span.steps", ...names.map((name, at) => wrap(`span.${state(at)}`, name)));
}

/** @param {Candidate} candidate */
export const isWinner = ({ standing }) => standing === "starts" || standing === "continues";

/**
 * What runs on a channel once this tick's decision is made.
 * @type {(contest: Contest, thinks: boolean) => Candidate[]}
 */
export const chosen = ({ candidates }, thinks) => candidates.filter((it) => (thinks ? isWinner(it) : it.running_since !== null));

/** @param {string} text */
export const empty = (text) => [wrap("p.empty", text)];

/** @type {(details: EntityDetails, explanation: Explanation) => Child[]} */
export function decision(details, { contests, thinks, unknown }) {
  const lacking = unknown && wrap("p.note.unknown", "Unknown, since the game was not asked in this tick: ", wrap("code", unknown));
  if (!contests.length) return lacking ? [lacking] : empty("It has no actions to choose from.");
  const note = thinks ? "It thinks in this tick." : "It does not think in this tick. This is what it would decide.";
  /** @param {Contest} it */
  const isIdle = (it) => Number(!it.candidates.some(isWinner));
  return [wrap("p.note", note), lacking, ...contests.toSorted((a, b) => isIdle(a) - isIdle(b)).flatMap((contest) => channel(details, contest))];
}

/** @type {(details: EntityDetails, candidate: Candidate) => string} */
function verdict({ explanation }, it) {
  if (it.standing === "starts" && !explanation?.thinks) return "would start";
  return it.standing === "unknown" && it.breakdown.score !== null ? "whether it wins is unknown" : it.verdict;
}

/** @type {(details: EntityDetails, contest: Contest) => Child[]} */
function channel(details, contest) {
  const { candidates, count } = contest;
  const best = Math.max(...candidates.map((it) => it.breakdown.score ?? 0));
  /** @param {Candidate} it */
  const show = (it) =>
    card({
      key: JSON.stringify([channelName(contest), it.action, it.context.target, it.context.item, isWinner(it) || it.context.place]),
      title: [wrap("b", it.action), aboutCandidate(details, it)],
      verdict: verdict(details, it),
      result: isWinner(it) ? "won" : typeof it.standing === "object" ? "out" : "",
      score: it.breakdown.score,
      fraction: (it.breakdown.score ?? 0) / best,
      body: () => factors(it.breakdown, `offered by ${it.offered_by}`),
    });
  /** Candidates of one action that lost for the same reason are folded under the first. @type {Map<string, Candidate[]>} */
  const folds = new Map();
  candidates.forEach((it, at) => {
    const key = JSON.stringify(["fold", channelName(contest), it.action, typeof it.standing === "object" ? it.standing : at]);
    folds.set(key, [...(folds.get(key) ?? []), it]);
  });
  /** @type {(entry: [string, Candidate[]]) => Child[]} */
  const fold = ([key, alike]) => {
    if (alike.length < 3 || opened.get(key)) return alike.map(show);
    return [show(alike[0]), element("button.link.fold", { "data-card": key }, `and ${alike.length - 1} more like it`)];
  };
  return [
    wrap("h3", `${channelName(contest)} · ${counted(count)} ${count === 1 ? "candidate" : "candidates"}`),
    ...[...folds].flatMap(fold),
    count > candidates.length && wrap("p.note", ...sentence("These are the best. `warband explain` lists them all.")),
  ];
}

/** @type {(details: EntityDetails, explanation: Explanation) => Child[]} */
export function goals(details, explanation) {
  const best = Math.max(...explanation.goals.map((it) => it.score ?? 0));
  /** @param {Goal} it */
  const show = (it) =>
    card({
      key: JSON.stringify(["goal", it.goal, it.context.target]),
      title: [wrap("b", it.goal), about(details, it.context)],
      verdict: it.verdict,
      result: it.standing === "pursued" ? "won" : it.standing === "unreachable" || it.standing === "not_wanted" ? "out" : "",
      score: it.score,
      fraction: (it.score ?? 0) / best,
      body: () => [
        it.cost !== null && wrap("div.premise", steps(it.plan, it.step), wrap("span", `cost\u00a0${rounded(it.cost)}`)),
        ...(it.breakdown ? factors(it.breakdown, "the brain's own") : []),
      ],
    });
  return explanation.goals.length ? [wrap("h3", "Goals"), ...explanation.goals.map(show)] : empty("It has no goals.");
}

/** @param {Card} card */
function card({ key, title, verdict, result, score, fraction, body }) {
  const open = opened.get(key) ?? result === "won";
  const head = [wrap("span", ...title), bar(fraction), wrap("span.score", rounded(score)), wrap("span.verdict", ...sentence(verdict))];
  return element(`details.card.${result}`, { open }, element("summary", { "data-card": key }, ...head), ...(open ? body() : []));
}

/** @type {(breakdown: Breakdown, source: string) => Child[]} */
function factors(breakdown, source) {
  return [wrap("div.premise", wrap("span", source), wrap("span", `priority ${rounded(breakdown.priority)}`)), ...breakdown.factors.map(factor)];
}

/** @param {Factor} it */
function factor(it) {
  const input = wrap("b", it.input !== null ? rounded(it.input) : it.unknown ? "unknown" : "missing");
  return wrap(
    `div.factor.${it.output === 0 ? "veto" : ""}`,
    curve(it),
    wrap("div", wrap("code", it.text), wrap("span.muted", "is "), input, wrap("span.muted", ` · ${it.curve}${it.latched ? ", latched" : ""}`)),
    wrap("div", wrap("b", `× ${rounded(it.output)}`), wrap("div.muted", `= ${rounded(it.running)}`)),
  );
}
