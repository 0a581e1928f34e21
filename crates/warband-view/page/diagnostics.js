// Shows the command's error messages. Lines wrap, so a row of carets becomes a highlight in the line above it.

import { wrap } from "./dom.js";

/** @import { Child } from "./dom.js" */

const CARETS = /^(\s*\|\s*)(\^+)$/;

/** @type {(text: string) => Child[]} */
export function diagnostics(text) {
  const lines = text.split("\n");
  return lines.flatMap((line, at) => {
    if (at > 0 && CARETS.test(line)) return [];
    const [, indent, carets] = CARETS.exec(lines[at + 1] ?? "") ?? [];
    if (!carets) return [`${line}\n`];
    const characters = [...line];
    /** @type {(from: number, to?: number) => string} */
    const piece = (from, to) => characters.slice(from, to).join("");
    const end = indent.length + carets.length;
    return [piece(0, indent.length), wrap("mark", piece(indent.length, end) || " "), `${piece(end)}\n`];
  });
}
