// The report of `warband sweep`, as a browser shows it.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { WARBAND, launchBrowser, newPage, scratch } from "./harness.js";

/** @import { TestContext } from "node:test" */

const MARKUP = `</style></title></svg><img src=x onerror="alert(1)">'"&amp;`;

const browser = await launchBrowser();
after(() => browser.close());

/**
 * A coin that wins with the chance `$luck`, and some gold, whose outcome, metric and expectation are all called `name`.
 * @param {string} name
 * @param {number} bonus
 */
const toss = (name, bonus) => ({
  description: name,
  define: { objects: { player: {} } },
  params: { luck: 0.5, label: "" },
  ticks: 2,
  kinds: { player: { attributes: { coin: "roll()", gold: "floor(roll() * 100)" } } },
  spawns: [{ kind: "player", name: "ann" }],
  end: { [name]: "ann.coin < $luck" },
  metrics: { [name]: `ann.gold + ${bonus}` },
  expect: [{ name, at_end: "ann.gold > 20" }],
});

/**
 * @param {TestContext} t
 * @param {string} name
 * @param {string[]} flags
 */
async function openReport(t, name, ...flags) {
  const write = scratch(t);
  const scenario = write("new.json", toss(name, 5));
  const baseline = write("old.json", toss(name, 0));
  const report = write("report.html", "");
  const sweep = ["sweep", scenario, "--against", baseline, "--seeds", "40", "--vary", "luck=0.8,0.2,0.5", "--html", report, "--json"];
  const summary = JSON.parse(spawnSync(WARBAND, [...sweep, ...flags], { encoding: "utf8" }).stdout);
  const page = await newPage(t, browser);
  /** @type {string[]} */
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.goto(pathToFileURL(report).href);
  assert.deepEqual(requests, [page.url()]);
  return { page, summary };
}

test("bars, dots and lines stand where the figures say", async (t) => {
  const { page, summary } = await openReport(t, "red wins");
  const section = page.locator("section.measure").first();
  await section.locator("summary").click();
  for (const [index, { measures: [{ current }] }] of summary.settings.entries()) {
    const bar = page.locator(".shares").nth(index * 2);
    const row = section.locator("tbody tr").nth(index * 2);
    const parts = [bar, bar.locator("span").first(), row.locator("svg"), row.locator("circle")];
    const [whole, share, plot, dot] = await Promise.all(parts.map((part) => part.evaluate((it) => it.getBoundingClientRect().toJSON())));
    assert.ok(Math.abs(share.width / whole.width - current.value) < 0.01);
    assert.ok(Math.abs((dot.x + dot.width / 2 - plot.x) / plot.width - current.value) < 0.01);
    assert.equal(await row.locator(".value").innerText(), `${(current.value * 100).toFixed(1)}%`);
  }
  assert.equal(await page.locator(".shares span").first().evaluate((it) => getComputedStyle(it).backgroundColor), "rgb(201, 61, 80)");
  const dots = await section.locator(".trend .c0 circle").evaluateAll((all) => all.map((it) => it.getBoundingClientRect().toJSON()));
  assert.ok(dots.length === 3 && [1, 2].every((at) => dots[at].x > dots[at - 1].x && dots[at].y < dots[at - 1].y));
  assert.deepEqual(await page.locator("#changes .value").allInnerTexts(), ["+5.0", "+5.0", "+5.0"]);
});

test("names that hold markup stay text, and the page fits a narrow window", async (t) => {
  const { page } = await openReport(t, MARKUP, "--vary", `label=${MARKUP},plain`);
  assert.equal(await page.locator("img, script").count(), 0);
  for (const place of ["header", "#changes", "#outcomes .legend", "#outcomes th", "#failures", "section.measure h2"]) {
    assert.ok((await page.locator(place).first().innerText()).includes(MARKUP), place);
  }
  await page.setViewportSize({ width: 420, height: 800 });
  assert.ok((await page.locator("html").evaluate((root) => root.scrollWidth)) <= 420);
});
