// Seeks, tabs, addresses and the search.

import assert from "node:assert/strict";
import { test } from "node:test";

import { newPage, scratch } from "./harness.js";
import { CAMP, browser, passes, picture, reaches, shows, specs, tickOf, view, viewCamp } from "./viewer-pages.js";

/** @import { TestContext } from "node:test" */

/** A run that is far too long to finish, each of whose ticks takes milliseconds. @param {TestContext} t */
function slowCamp(t) {
  const write = scratch(t);
  write("specs/camp.json", { ...specs(), objects: { stone: { tags: ["stone"] } } });
  const spawns = [...CAMP.spawns, { kind: "stone", count: 80, at: [20, 20], scatter: 15 }];
  const expect = [{ always: "sum(by_tag('stone'), count(by_tag('stone'), it.position.x > time * 0)) >= 0" }];
  return write("camp.json", { ...CAMP, duration: 100_000, events: [], spawns, expect });
}

test("a long seek dims the inspector, never shows another agent in it, and can be stopped", async (t) => {
  const { page } = await view(t, "#agent=ann", slowCamp(t));
  await shows(page, "#gist", "eat");
  for (const stop of [() => page.keyboard.press("Space"), () => page.keyboard.press("Escape"), () => page.locator("#stop").click()]) {
    await page.keyboard.press("End");
    await shows(page, "#toast", "Running to tick 3,000,000");
    await page.waitForFunction(() => Number(getComputedStyle(document.querySelector("#panel") ?? document.body).opacity) < 0.5);
    const before = await tickOf(page);
    await stop();
    await page.locator("#toast").waitFor({ state: "hidden" });
    await page.locator("body:not(.stale)").waitFor();
    assert.ok(before > 0 && (await tickOf(page)) >= before, "it stops where it has got to");
    assert.equal(await page.locator("#play").getAttribute("aria-pressed"), "false");
    await shows(page, "#who", "ann");
  }
  await page.keyboard.press("End");
  await page.locator("#roster button", { hasText: "bob" }).click();
  await shows(page, "#who", "bob");
  assert.equal(await page.locator("#gist").textContent(), "");
});

test("one tab plays while another seeks, and neither is ever set back", async (t) => {
  const { page: first } = await view(t, "", slowCamp(t));
  const second = await newPage(t, browser);
  await second.goto(first.url());
  await reaches(second, 0);
  for (const page of [first, second]) {
    await page.evaluate(() => {
      const { dataset } = document.body;
      const note = () => (dataset.seen = `${dataset.seen ?? 0},${dataset.now}`);
      new MutationObserver(note).observe(document.body, { attributeFilter: ["data-now"] });
    });
  }
  await first.selectOption("#speed", "0.25");
  await first.locator("#play").click();
  await second.keyboard.press("End");
  await passes(second, 200);
  await passes(first, (await tickOf(first)) + 10);
  for (const page of [first, second]) {
    const seen = (await page.locator("body").getAttribute("data-seen"))?.split(",").map(Number) ?? [];
    assert.deepEqual(seen, seen.toSorted((a, b) => a - b));
  }
});

test("a copied address opens the same picture and question, whatever the first tab saw before", async (t) => {
  const write = scratch(t);
  write("specs/camp.json", { ...specs(), brains: { ...specs().brains, scout: { actions: ["rest"] } } });
  const sides = { north: {}, south: {} };
  const spawns = [{ ...CAMP.spawns[1], kind: "scout", side: "north" }, { ...CAMP.spawns[0], side: "south" }];
  const { page } = await view(t, "", write("camp.json", { ...CAMP, sides, spawns }));
  await picture(page);
  // The first kind and the first side have gone by this tick.
  await page.locator("#scrub").fill("400");
  await page.locator("#roster button", { hasText: "ann" }).click();
  await page.selectOption("#why-not", "flee");
  await page.getByRole("tab", { name: "State" }).click();
  for (const key of "++d14") await page.keyboard.press(key);
  await page.waitForURL(/tick=400&agent=ann&tab=state&why=flee.*overlays=targets,labels&view=/);
  await shows(page, "#answer", "vetoed");
  await page.waitForTimeout(600);

  const copy = await newPage(t, browser);
  await copy.goto(page.url());
  await shows(copy, "#answer", "flee is vetoed");
  await shows(copy, "#panel", "hunger");
  await shows(copy, "#kinds", "worker");
  for (const part of ["#colours", "#kinds", "#timeline"]) {
    const [first, second] = await Promise.all([page, copy].map((it) => it.locator(part).evaluate((node) => new XMLSerializer().serializeToString(node))));
    assert.equal(second, first, part);
  }
  assert.ok((await picture(copy)) === (await picture(page)), "the maps are the same");
});

test("an address that is pasted into an open tab is followed, and Back and Forward stay on the page", async (t) => {
  const { page } = await viewCamp(t, "#tick=10&agent=ann");
  await shows(page, "#gist", "eat");
  await page.goto(page.url().replace(/#.*/, "#tick=90&agent=bob&why=rest"));
  await reaches(page, 90);
  await shows(page, "#answer", "outscored");
  await shows(page, "#who", "bob");
  await page.keyboard.press("End");
  await page.waitForURL(/tick=600/);
  await page.locator("#roster button", { hasText: "ann" }).click();
  await page.waitForURL(/agent=ann/);
  /** @type {["goBack" | "goForward", number, string][]} */
  const moves = [["goBack", 600, "bob"], ["goBack", 90, "bob"], ["goBack", 10, "ann"], ["goForward", 90, "bob"]];
  for (const [move, tick, who] of moves) {
    await page[move]();
    await reaches(page, tick);
    await shows(page, "#who", who);
  }
});

test("the search finds by side and order, and gives the keys back after Enter", async (t) => {
  const write = scratch(t);
  write("specs/camp.json", { ...specs(), orders: { picket: { done: false } } });
  const spawns = [{ ...CAMP.spawns[0], side: "north" }, { ...CAMP.spawns[1], side: "south", orders: "picket" }];
  const { page } = await view(t, "#tick=5", write("camp.json", { ...CAMP, sides: { north: {}, south: {} }, spawns }));
  await reaches(page, 5);
  for (const [sought, found] of [["north worker", "ann"], ["picket", "bob"]]) {
    await page.locator("#search").fill(sought);
    assert.deepEqual(await page.locator("#roster button").allTextContents(), [found]);
  }
  await page.keyboard.press("Enter");
  await shows(page, "#who", "bob");
  await page.keyboard.press("ArrowRight");
  await reaches(page, 6);
});
