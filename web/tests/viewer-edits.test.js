// What the viewer does when the files change under it.

import assert from "node:assert/strict";
import { test } from "node:test";

import { scratch } from "./harness.js";
import { CAMP, reaches, shows, specs, view, viewCamp } from "./viewer-pages.js";

/** @import { Page } from "playwright-core" */

/** @param {Page} page */
const heals = (page) => page.locator("#error").waitFor({ state: "hidden" });
const [ANN, BOB] = CAMP.spawns;

test("a selection follows its name when ids shift, says when it is gone, and comes back with it", async (t) => {
  const { page, write } = await viewCamp(t, "#tick=20&agent=1");
  await shows(page, "#who", "bob");
  write("camp.json", { ...CAMP, spawns: [{ ...ANN, name: "cy" }, ANN, { ...BOB, attributes: { hunger: 0 } }] });
  await shows(page, "#gist", "rest");
  await shows(page, "#who", "bob");
  await page.locator('#roster [data-agent="2"][aria-pressed="true"]', { hasText: "bob" }).waitFor();

  write("camp.json", { ...CAMP, events: [], spawns: [{ ...ANN, name: "cy" }, ANN, { ...ANN, name: "di" }] });
  await shows(page, "#panel", "It is gone");
  await shows(page, "#roster", "di");
  assert.equal(await page.locator("#who").textContent(), "bob");
  assert.equal(await page.locator('#roster [aria-pressed="true"]').count(), 0);
  write("camp.json", CAMP);
  await shows(page, "#gist", "eat");
  await shows(page, "#who", "bob");
});

test("a selection that has no name is followed by where it appeared", async (t) => {
  const write = scratch(t);
  /** @param {number[]} places */
  const camp = (...places) => write("camp.json", { ...CAMP, events: [], spawns: places.map((x) => ({ kind: "worker", at: [x, 5] })) });
  write("specs/camp.json", specs());
  const { page } = await view(t, "#agent=1", camp(10, 20));
  await shows(page, "#gist", "eat");
  camp(5, 10, 20);
  await shows(page, "#who", "worker #2");
  camp(5, 10, 30);
  await shows(page, "#panel", "It is gone");
});

test("an error clears when a missing map or include is made, or a newly listed file is mended", async (t) => {
  const { page, write } = await viewCamp(t);
  write("camp.json", { ...CAMP, map: { file: "maps/new/field.map" } });
  await shows(page, "#error", "field.map");
  write("maps/new/field.map", `type octile\nheight 40\nwidth 40\nmap\n${`${".".repeat(40)}\n`.repeat(40)}`);
  await heals(page);

  write("camp.json", { ...CAMP, specs: ["specs", "extra/one.json"] });
  await shows(page, "#error", "one.json");
  write("extra/one.json", { include: ["parts/two.json"] });
  await shows(page, "#error", "two.json");
  write("extra/parts/two.json", { actions: { sing: { priorty: 2 } } });
  await shows(page, "#error", "priorty");
  write("extra/parts/two.json", "{}");
  await heals(page);
});

test("a broken file that is added to an included folder is noticed, and an editor's swap file is not", async (t) => {
  const write = scratch(t);
  write("specs/parts/camp.json", specs());
  write("specs/all.json", { include: ["parts"] });
  const { page } = await view(t, "", write("camp.json", { ...CAMP, specs: "specs/all.json" }));
  const version = () => page.evaluate(async () => (await (await fetch("api/status")).json()).version);
  const before = await version();
  for (const name of ["specs/parts/.camp.json.swp", "specs/parts/camp.json~", "notes.json"]) write(name, "{");
  await page.waitForTimeout(500);
  assert.equal(await version(), before);
  write("specs/parts/deep/new.json", "{");
  await shows(page, "#error", "new.json");
  await shows(page, "#link", "Errors in files");
});

test("an edit that shortens the run keeps the tick for when it is long again", async (t) => {
  const { page, write } = await viewCamp(t, "#tick=500");
  await reaches(page, 500);
  for (const shorter of [{ duration: 5 }, { end: { dusk: "time >= 5" } }]) {
    write("camp.json", { ...CAMP, ...shorter });
    await reaches(page, 150);
    await shows(page, "#toast", "Tick 500 is past the end");
    write("camp.json", CAMP);
    await reaches(page, 500);
  }
});
