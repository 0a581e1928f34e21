// The schemas, as the JSON service of Visual Studio Code and other editors reads them.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import editor from "vscode-json-languageservice";
import { ROOT, WARBAND, scratch } from "./harness.js";

const { TextDocument, getLanguageService } = editor;

/** The editor's settings for a `.json` file. Only its schema can allow comments and trailing commas. */
const STRICT = /** @type {const} */ ({ comments: "error", trailingCommas: "error", schemaValidation: "error" });
const FOLDERS = {
  scenario: ["scenarios"],
  specs: ["specs", "crates/warband-cli/starter/specs"],
  planning: ["crates/warband-cli/tests/pitfalls"],
};

const service = getLanguageService({
  schemaRequestService: async (uri) => readFileSync(new URL(uri), "utf8"),
  workspaceContext: { resolveRelativePath: (path, from) => new URL(path, from).href },
});

/** @type {(kind: string) => object} */
const schemaOf = (kind) => JSON.parse(execFileSync(WARBAND, ["schema", kind], { encoding: "utf8", maxBuffer: 1 << 26 }));

/**
 * @param {string} path
 * @param {string} text
 * @param {object} [schema] By default, the one that the text names.
 */
async function complaints(path, text, schema) {
  const document = TextDocument.create(pathToFileURL(path).href, "json", 1, text);
  const found = await service.doValidation(document, service.parseJSONDocument(document), STRICT, schema);
  return found.map(({ range, message }) => `${path}:${range.start.line + 1}: ${message}`);
}

for (const [kind, folders] of Object.entries(FOLDERS)) {
  test(`every shipped file validates against \`warband schema ${kind}\`, and none with a key added`, async () => {
    const schema = schemaOf(kind);
    const listed = folders.flatMap((folder) => readdirSync(join(ROOT, folder), { recursive: true }).map((name) => join(ROOT, folder, `${name}`)));
    const files = listed.filter((path) => path.endsWith(".json"));
    assert.ok(files.length > 0);
    const found = await Promise.all(files.map((path) => complaints(path, readFileSync(path, "utf8"), schema)));
    assert.deepEqual(found.flat(), []);
    for (const path of files) {
      assert.match(`${await complaints(path, readFileSync(path, "utf8").replace(/^\{/m, '{"slip": 1,'), schema)}`, /slip/);
    }
  });

  test(`\`warband schema ${kind}\` allows comments and trailing commas, which an editor otherwise marks`, async () => {
    const text = `// A line.\n{"$schema": "", /* A block. */ ${kind === "planning" ? '"facts": {}, "actions": [], "queries": [],' : ""}}`;
    assert.deepEqual(await complaints("a.json", text, schemaOf(kind)), []);
    assert.equal((await complaints("a.json", text, { type: "object" })).length, 3);
  });
}

test("an editor finds the schemas of a new project, marks slips, and completes keys with their descriptions", async (t) => {
  const folder = dirname(scratch(t)("notes.txt", ""));
  execFileSync(WARBAND, ["init", folder]);
  const scenario = join(folder, "scenario.json");
  const specs = join(folder, "specs/village.json");
  const slips = [
    [scenario, '"scatter"', '"skatter"', "skatter"],
    [scenario, '"duration"', '"define": {"brains": {"a": {"acshuns": []}}}, "duration"', "acshuns"],
    [specs, '"chop": {', '"chop": {"abstract": true, "coldown": 1,', "coldown"],
    [specs, '"hi_mark"', '"high_mark"', "high_mark"],
  ];
  for (const [path, from, to, slip] of slips) {
    const text = readFileSync(path, "utf8");
    assert.deepEqual(await complaints(path, text), []);
    assert.match(`${await complaints(path, text.replace(from, to))}`, new RegExp(slip));
  }
  const text = readFileSync(specs, "utf8");
  const document = TextDocument.create(pathToFileURL(specs).href, "json", 1, text);
  const at = document.positionAt(text.indexOf('"priority"') + 1);
  const offered = await service.doComplete(document, at, service.parseJSONDocument(document));
  assert.match(JSON.stringify(offered?.items.find((item) => item.label === "cooldown")?.documentation), /Seconds after it stops/);
});
