// Who is selected. An id holds only for one version of the files; after an edit, the entity is found again by its key.

import { FIELD, isId } from "./frame.js";

/** @import { EntityDetails, Query } from "./api.js" */
/** @import { Frame } from "./frame.js" */

export class Selection {
  /** Null while it is being looked for. @type {string | null} */
  id = null;
  /** Its name, or what else the server knows it by in any version of the files. @type {string | null} */
  key = null;
  /** What it was last called. */
  label = "";
  /** The version of the files that `id` is of. @type {number | undefined} */
  #version;

  get isEmpty() {
    return this.id === null && this.key === null;
  }

  /** For the address: its name if it has one, since that outlasts edits. */
  get address() {
    return this.key !== null && !isId(this.key) && (this.key === this.label || this.id === null) ? this.key : this.id;
  }

  /** @returns {Query} */
  get query() {
    return this.key === null ? { id: this.id } : { key: this.key };
  }

  /**
   * @param {string | null} who an id or a key
   * @param {Frame | null} frame
   */
  set(who, frame) {
    const byId = who !== null && isId(who);
    const row = byId && frame ? frame.row(who) : -1;
    [this.id, this.key, this.#version] = [byId ? who : null, byId ? null : who, frame?.header.version];
    this.label = frame && row >= 0 ? frame.label(row) : (who ?? "");
  }

  /**
   * Forgets the id if the frame is of another version of the files.
   * @param {Frame} frame
   * @param {Frame | null} before
   */
  follow(frame, before) {
    if (this.id !== null && this.#version !== undefined && this.#version !== frame.header.version) {
      // Without a key from the server, only a name can be followed. No entity has the empty key.
      this.key ??= before?.word(before.row(this.id), FIELD.name) ?? "";
      this.id = null;
    }
    this.#version = frame.header.version;
  }

  /** @param {EntityDetails} details */
  learn({ agent, key, names }) {
    if (agent === null) return;
    [this.id, this.key, this.label] = [String(agent), key ?? this.key, names[agent]];
  }
}
