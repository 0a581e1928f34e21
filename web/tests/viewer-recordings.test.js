// Recordings and a running game. The game is `examples/harbour.rs`, whose origin, scale and ids are not the viewer's own.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { test } from "node:test";

import { HARBOUR, WARBAND, newPage, scratch, startServer } from "./harness.js";
import { CAMP, browser, overflowing, passes, picture, reaches, repaints, shows, specs, tickOf, view } from "./viewer-pages.js";

/** @import { TestContext } from "node:test" */
/** @import { Page } from "playwright-core" */

/** @param {TestContext} t */
function recordHarbour(t) {
  const path = scratch(t)("harbour.wbr", "");
  execFileSync(HARBOUR, [path]);
  return path;
}

/** @type {(page: Page, priority: string) => Promise<void>} */
async function editAnchor(page, priority) {
  await page.locator("#show-what-if").click();
  await page.selectOption("#definition", "actions/anchor");
  await page.locator("#source").fill((await page.locator("#source").inputValue()).replace(/"priority": [^,]+/, `"priority": ${priority}`));
}

test("a recording's map has the game's origin, scale, ids, names and sides", async (t) => {
  const { page } = await view(t, "", recordHarbour(t));
  await shows(page, "#colours", /navy2pirates1/);
  await shows(page, "#terrains", "wall");
  assert.deepEqual(await page.locator("#roster button").allTextContents(), ["Petrel", "Gannet", "ship #-7"]);
  // Petrel starts in the middle of the map. Its id and Gannet's are the same as doubles.
  await page.locator("#map").click();
  await shows(page, "#who", "Petrel");
  await page.getByRole("tab", { name: "State" }).click();
  await shows(page, "#panel", "-48000.0, 21500.0");
  for (const name of ["Gannet", "ship #-7"]) {
    await page.locator("#roster button", { hasText: name }).click();
    await shows(page, "#who", name);
    await shows(page, '#roster [aria-pressed="true"]', name);
  }
});

test("at any tick, in any order, a recorded scenario reads as the scenario does", async (t) => {
  const write = scratch(t);
  write("specs/camp.json", specs());
  const scenario = write("camp.json", { ...CAMP, duration: 100 });
  const recording = write("camp.wbr", "");
  execFileSync(WARBAND, ["run", scenario, "--record", recording]);
  const pages = await Promise.all([scenario, recording].map(async (file) => (await view(t, "#agent=ann&why=rest", file)).page));
  for (const tick of [2900, 299, 300, 1234, 1233, 0]) {
    const [expected, actual] = await Promise.all(pages.map(async (page) => {
      await page.locator("#scrub").fill(String(tick));
      await reaches(page, tick);
      await picture(page);
      await page.locator("body:not(.stale) .won").waitFor();
      return page.locator("#gist, #panel, #answer, #timeline").allTextContents();
    }));
    assert.deepEqual(actual, expected, `at tick ${tick}`);
  }
});

test("what the game was not asked is unknown, and has no score and no mark on its curve", async (t) => {
  const { page } = await view(t, "#tick=0&agent=Petrel&why=fire", recordHarbour(t));
  await shows(page, "#panel", "It thinks in this tick");
  await shows(page, "#answer", "vetoed");
  assert.equal(await page.locator("#panel .unknown").count(), 0);
  await page.locator("#scrub").fill("2");
  await shows(page, "#panel .unknown", "has_clear_shot(Petrel, ship #-7)");
  await shows(page, "#answer", "not recorded");
  await shows(page, ".card", "cruise1whether it wins is unknown");
  const card = page.locator(".card", { hasText: "fire" });
  assert.equal(await card.locator(".score").textContent(), "?");
  await card.locator("summary b").click();
  await shows(page, ".factor", "is unknown");
  assert.equal(await card.locator("circle").count(), 0);
});

test("a note leads to its tick and its agent, who keeps its name when it is gone", async (t) => {
  const { page } = await view(t, "#tab=history", recordHarbour(t));
  await page.locator("#notes button", { hasText: "springs a leak" }).click();
  await reaches(page, 700);
  await shows(page, "#panel", "note: springs a leak");
  assert.equal(await page.locator("#note-ticks > *").count(), 2);
  await page.locator("#notes button", { hasText: "wreck" }).click();
  await reaches(page, 800);
  await shows(page, "#panel", "last seen at tick 799");
  await shows(page, "#who", "Gannet");
  await page.keyboard.press("End");
  await reaches(page, 1199);
  await shows(page, "#toast", "The recording ends");
});

test("an edit on the page lists the decisions that would change, and explains them", async (t) => {
  const { page } = await view(t, "", recordHarbour(t));
  await editAnchor(page, '"high" +');
  await page.locator("#try").click();
  await page.locator("#changes mark").waitFor();
  await page.locator("#revert").click();
  await shows(page, "#changes", "Edit a definition");
  const before = await picture(page);
  await editAnchor(page, "9");
  await page.keyboard.press("Control+Enter");
  await shows(page, "#changes", "3 decisions would change at tick 0");
  await repaints(page, before);
  for (const width of [1280, 960]) assert.deepEqual(await overflowing(page, width), []);
  await shows(page, ".change", /Petrel.*wascruisewould beanchor/);
  await page.locator(".change button", { hasText: "Petrel" }).click();
  await shows(page, "#gist", "cruise");
  await page.locator("#edited").check();
  await shows(page, "#gist", "anchor");
  await shows(page, ".won .score", "9");
});

test("edits in files are watched", async (t) => {
  const write = scratch(t);
  /** @param {object} anchor */
  const edit = (anchor) => write("edit.json", { actions: { anchor: { do: "wait", ...anchor } } });
  const { page } = await view(t, "#panel=what-if", recordHarbour(t), "--specs", edit({ priority: 0.25 }));
  await shows(page, "#changes", "No decisions would change");
  edit({ priorty: 9 });
  await shows(page, "#changes", /priorty[^]*edit\.json/);
  edit({ priority: 9 });
  await shows(page, "#changes", "3 decisions would change");
});

test("a recording that is cut short opens, and one that is damaged is refused", async (t) => {
  const path = recordHarbour(t);
  truncateSync(path, Math.floor(statSync(path).size / 2));
  await shows((await view(t, "", path)).page, "#description", "cut short");
  writeFileSync(path, readFileSync(path).fill(7, 200, 210));
  const { status, stderr } = spawnSync(WARBAND, ["view", path, "--port", "0"], { encoding: "utf8", timeout: 30_000 });
  assert.equal(status, 2);
  assert.match(stderr, /damaged/);
});

test("a running game is followed, paused while it goes on, saved, and given other specs", async (t) => {
  const [page, { url }] = await Promise.all([newPage(t, browser), startServer(t, HARBOUR, [])]);
  await page.goto(`${url}#agent=Petrel`);
  await passes(page, 10);
  await shows(page, "#gist", "cruise");
  await page.keyboard.press("Space");
  await page.locator('#live[aria-pressed="false"]').waitFor();
  await page.locator("#scrub").fill("5");
  await reaches(page, 5);
  const last = Number(await page.locator("#scrub").getAttribute("max"));
  await page.waitForFunction((before) => Number(document.querySelector("#scrub")?.getAttribute("max")) > before + 10, last);
  assert.equal(await tickOf(page), 5);
  await page.locator("#live").click();
  await passes(page, last + 10);

  await editAnchor(page, '9, "considerations": ["tide"]');
  await page.locator("#swap").click();
  await shows(page, "#swap-state", /keeps its specs[^]*tide/);
  await page.locator("#revert").click();
  await editAnchor(page, "9");
  await page.locator("#swap").click();
  await shows(page, "#swap-state", "took the specs at tick");
  await page.locator("#show-inspector").click();
  await shows(page, "#gist", "anchor");

  const [saved] = await Promise.all([page.waitForEvent("download"), page.locator("#save").click()]);
  const explained = execFileSync(WARBAND, ["explain", await saved.path(), "--agent", "Petrel", "--tick", "0"], { encoding: "utf8" });
  assert.match(explained, /channel main: cruise/);
});

test("a page goes on following a game after a request that is never answered", async (t) => {
  const [page, { url }] = await Promise.all([newPage(t, browser), startServer(t, HARBOUR, [])]);
  await page.goto(url);
  await passes(page, 0);
  await new Promise((swallowed) => page.route("**/api/frame?*", swallowed, { times: 1 }));
  await passes(page, (await tickOf(page)) + 10);
  assert.equal(await page.locator("#live").getAttribute("aria-pressed"), "true");
});
