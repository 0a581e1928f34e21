// Edits the specs of a recording, lists the decisions that would change, and swaps the edits into a running game.

import { Refusal, askForSwap, fetchDefinitions, fetchWhatIf, isUnanswered, sendEdit } from "./api.js";
import { channelName } from "./charts.js";
import { diagnostics } from "./diagnostics.js";
import { byId, counted, element, facts, fill, input, select, wrap } from "./dom.js";

/** @import { Change, Changes, Id, Status } from "./api.js" */
/** @import { Child } from "./dom.js" */
/** @import { Player } from "./player.js" */

const source = () => /** @type {HTMLTextAreaElement} */ (byId("source"));

export class WhatIfPanel {
  /** @type {Status["edits"]} */
  #edits = { revision: 0, typed: [], has_files: false };
  /** The recorded text of each definition, by its section and name. @type {Map<string, string>} */
  #recorded = new Map();
  /** The edits and the tick that the list on show is about. */
  #answered = "";
  #isBusy = false;

  /**
   * @param {Player} player
   * @param {{showStatus: (status: Status) => void, markChanged: (agents: string[]) => void}} listener
   */
  constructor(player, listener) {
    this.player = player;
    this.listener = listener;
    byId("show-inspector").onclick = () => this.open(false);
    byId("show-what-if").onclick = () => this.open(true);
    byId("edited").onchange = () => player.refresh();
    byId("definition").onchange = () => this.#showSource();
    byId("try").onclick = () => this.#send(() => this.#sendSource());
    byId("swap").onclick = () => this.#send(() => this.#sendSource().then(askForSwap));
    byId("revert").onclick = () => {
      source().value = this.#recorded.get(select("definition").value) ?? "";
      byId("try").click();
    };
    source().onkeydown = ({ key, ctrlKey, metaKey }) => void (key === "Enter" && (ctrlKey || metaKey) && byId("try").click());
  }

  get #hasEdits() {
    return this.#edits.has_files || this.#edits.typed.length > 0;
  }

  /** What to add to a question about an agent. The revision makes it a new question after each edit. */
  get detailsQuery() {
    return this.#hasEdits && input("edited").checked ? { edited: "true", revision: this.#edits.revision } : {};
  }

  /** For the address. */
  get choices() {
    return { panel: byId("what-if").hidden ? null : "what-if", edited: input("edited").checked ? 1 : null };
  }

  /** @param {URLSearchParams} choices */
  choose(choices) {
    input("edited").checked = choices.has("edited");
    this.open(choices.get("panel") === "what-if" && document.body.dataset.source !== "scenario");
  }

  /** @param {boolean} isOpen or else the inspector is */
  open(isOpen) {
    byId("what-if").hidden = !isOpen;
    byId("show-what-if").ariaPressed = String(isOpen);
    byId("show-inspector").ariaPressed = String(!isOpen);
    if (isOpen) fetchDefinitions().then((all) => this.#offer(all), showFailure);
  }

  /** @param {Status} status */
  showStatus({ edits, swap }) {
    if (edits.revision !== this.#edits.revision) {
      this.#edits = edits;
      this.#labelOptions();
      this.player.refresh();
    }
    byId("with-edits").hidden = !this.#hasEdits;
    fill("swap-state", swapState(swap));
  }

  /** Asks again, if the tick or the edits have changed. */
  async update() {
    const { frame, isPlaying, isSeeking } = this.player;
    const question = this.#hasEdits ? `${this.#edits.revision} ${frame?.header.version} ${isPlaying ? "playing" : frame?.tick}` : "no edits";
    byId("changes").classList.toggle("stale", question !== this.#answered);
    if (question === this.#answered || this.#isBusy || !frame || (isSeeking && !isPlaying)) return;
    this.#isBusy = true;
    try {
      const answer = this.#hasEdits && !isPlaying ? await fetchWhatIf() : null;
      if (answer && answer.tick !== frame.tick) return;
      const changes = answer && "changes" in answer ? answer : null;
      fill("changes", changes ? listed(changes) : answer && "error" in answer ? [wrap("pre", ...diagnostics(answer.error))] : this.#hint());
      fill("show-what-if", ["What if", answer && ` · ${changes ? counted(changes.change_count) : "errors"}`]);
      this.listener.markChanged(changes?.changes.map(({ agent }) => String(agent)) ?? []);
      this.#answered = question;
    } catch (error) {
      this.#answered = question;
      showFailure(error);
    } finally {
      this.#isBusy = false;
    }
  }

  #hint() {
    return [wrap("p.muted", `${this.#hasEdits ? "Pause" : "Edit a definition and try it,"} to see which decisions of a tick would change.`)];
  }

  /** @param {[section: string, name: string, text: string][]} definitions */
  #offer(definitions) {
    const chosen = select("definition").value;
    this.#recorded = new Map(definitions.map(([section, name, text]) => [`${section}/${name}`, text]));
    const names = [...new Set([...this.#recorded.keys(), ...this.#edits.typed.map(([name]) => name)])].sort();
    select("definition").replaceChildren(...names.map((value) => element("option", { value, selected: value === chosen })));
    this.#labelOptions();
    if (select("definition").value !== chosen) this.#showSource();
  }

  #labelOptions() {
    const typed = new Map(this.#edits.typed);
    for (const option of select("definition").options) option.text = `${option.value.replace("/", " › ")}${typed.has(option.value) ? " (edited)" : ""}`;
  }

  #showSource() {
    const name = select("definition").value;
    source().value = new Map(this.#edits.typed).get(name) ?? this.#recorded.get(name) ?? "";
  }

  #sendSource() {
    const name = select("definition").value;
    return sendEdit(name, source().value === this.#recorded.get(name) ? "" : source().value);
  }

  /** @param {() => Promise<Status>} request */
  #send(request) {
    request().then(this.listener.showStatus, showFailure);
  }
}

/** The header says if the server cannot be reached. @param {unknown} error */
function showFailure(error) {
  if (error instanceof Refusal) fill("changes", [wrap("pre", error.message)]);
  else if (!isUnanswered(error)) reportError(error);
}

/** @type {(swap: Status["swap"]) => Child[]} */
function swapState(swap) {
  if (swap?.state === "waiting") return [wrap("p.muted", "Waiting for the game to take the specs…")];
  if (swap?.state === "done") return [wrap("p.muted", `The game took the specs at tick ${swap.tick}.`)];
  return swap?.error ? [wrap("p", "The game keeps its specs:"), wrap("pre", ...diagnostics(swap.error))] : [];
}

/** @type {(id: Id, name: string) => Element} */
const agentLink = (id, name) => element("button.link", { "data-agent": id }, name);

/** @type {(changes: Changes) => Child[]} */
function listed({ tick, agents, changes, change_count, unknown, unknown_count }) {
  const count = change_count === 1 ? "1 decision" : `${change_count ? counted(change_count) : "No"} decisions`;
  const known = `${counted(agents - unknown_count)} ${agents - unknown_count === 1 ? "agent" : "agents"}`;
  const links = unknown.flatMap(([id, name], at) => [at > 0 && ", ", agentLink(id, name)]);
  const rest = unknown_count > unknown.length && ` and ${counted(unknown_count - unknown.length)} more`;
  return [
    wrap("p", wrap("b", count), ` would change at tick ${tick}, among ${known}.`),
    unknown_count > 0 && wrap("p.muted", "Unknown, for want of a value that was not recorded: ", ...links, rest, "."),
    ...changes.map(change),
    change_count > changes.length && wrap("p.muted", `and ${counted(change_count - changes.length)} more`),
  ];
}

/** @param {Change} it */
function change(it) {
  const head = wrap("div", agentLink(it.agent, it.who), wrap("span.muted", ` · ${channelName(it)}${it.thinks ? "" : " · if it thought now"}`));
  return wrap("div.change", head, facts([["was", it.was ?? "nothing"], ["would be", wrap("b", it.would_be ?? "nothing")]]));
}
