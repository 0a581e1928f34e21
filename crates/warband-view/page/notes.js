// The list of a game's notes and marks. A click goes to a note's tick, and to whom or where it is about.

import { byId, counted, element, fill, wrap } from "./dom.js";

/** @param {import("./frame.js").Frame} frame */
export function showNotes({ tick: now, header: { recording } }) {
  const notes = recording?.notes ?? [];
  const latest = notes.findLast(({ tick }) => tick <= now);
  const before = byId("notes").querySelector(".latest")?.textContent;
  const buttons = notes.map((note) => {
    const { tick, text, about, who, place } = note;
    const leadsTo = { "data-tick": tick, "data-agent": about ?? undefined, "data-place": place?.join() };
    const when = note === latest ? "latest" : tick > now ? "ahead" : "";
    return element(`button.${when}`, leadsTo, wrap("span.muted", `${tick} `), who && wrap("b", `${who} `), text);
  });
  byId("notes-section").hidden = !notes.length;
  fill("notes-title", [`Notes · ${counted(recording?.note_count ?? 0)}`]);
  fill("notes", buttons);
  const shown = /** @type {HTMLElement | null} */ (byId("notes").querySelector(".latest"));
  if (shown && shown.textContent !== before) byId("notes").scrollTop = shown.offsetTop - byId("notes").offsetTop - byId("notes").clientHeight / 2;
}
