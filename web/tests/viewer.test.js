// The viewer, used in a browser as a designer would use it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";

import { ROOT, WARBAND, scratch } from "./harness.js";
import { picture, reaches, repaints, shows, specs, view, viewCamp } from "./viewer-pages.js";

test("a click on an agent shows its candidates, with the input marked on the curve", async (t) => {
  const { page } = await viewCamp(t);
  await page.locator("#map").click();
  await shows(page, "#who", "ann");
  await shows(page, "#gist", "eat");
  assert.deepEqual(await page.locator(".card summary b").allTextContents(), ["eat", "rest", "flee"]);
  assert.deepEqual(await page.locator(".card .score").allTextContents(), ["3", "1", "0"]);
  // A hunger of 6 in 8 is three quarters of the way along a rising line.
  const points = (await page.locator(".won polyline").getAttribute("points"))?.split(" ") ?? [];
  const mark = await page.locator(".won circle").evaluate((it) => ["cx", "cy"].map((name) => Number(it.getAttribute(name))));
  assert.deepEqual(mark, points[(points.length - 1) * 0.75].split(",").map(Number));

  await page.locator(".card.out summary").click();
  await shows(page, ".factor.veto", "self.hunger > 100");
  await page.selectOption("#why-not", "rest");
  await shows(page, "#answer", "rest is outscored: 1.000 against 3.000 for eat");
  await page.keyboard.press("Escape");
  await shows(page, "#nobody", "Click an agent");
});

test("play, step and scrub go to any tick, and the timeline leads back to a choice", async (t) => {
  const { page } = await viewCamp(t, "#agent=1");
  for (const [key, tick] of Object.entries({ ArrowRight: 1, "Shift+ArrowRight": 31, ArrowLeft: 30, End: 600 })) {
    await page.keyboard.press(key);
    await reaches(page, tick);
  }
  await shows(page, "#toast", "The run ends");
  await shows(page, "#panel", "not in the world at tick 600");
  await page.locator("#scrub").fill("200");
  await page.locator('.span[title^="eat"][title$="to 200, running"]').waitFor();
  const second = page.locator("#timeline .span").nth(1);
  const started = Number(await second.getAttribute("data-tick"));
  assert.ok(started >= 60 && started < 70, `the second meal starts at ${started}`);
  await second.click();
  await reaches(page, started);
  await shows(page, ".won .verdict", "starts");
  await page.keyboard.press("Space");
  await page.waitForFunction((tick) => Number(document.body.dataset.now) > tick + 5, started);
});

test("a saved spec runs again to the same tick, and its errors show in place until they are mended", async (t) => {
  const { page, write, server } = await viewCamp(t, "#tick=100&agent=0");
  await shows(page, "#gist", "eat");
  write("specs/camp.json", specs(9));
  await shows(page, "#gist", "rest");
  await reaches(page, 100);
  write("specs/new.json", '{"actions": {"sing": {"priorty": 2}}}');
  await shows(page, "#error", /priorty[^]*new\.json:1:\d+/);
  await page.keyboard.press("ArrowRight");
  await reaches(page, 101);
  write("specs/new.json", "{}");
  await page.locator("#error").waitFor({ state: "hidden" });
  server.kill();
  await shows(page, "#error", "The viewer has stopped");
});

test("the map pans and zooms, and an agent is picked where it is drawn", async (t) => {
  const { page } = await viewCamp(t);
  const box = await page.locator("#map").boundingBox();
  assert.ok(box);
  const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + 150, y + 100, { steps: 3 });
  await page.mouse.up();
  const before = await picture(page);
  await page.mouse.wheel(0, -400);
  await repaints(page, before);
  assert.ok(await page.locator("#nobody").isVisible(), "a drag is no click");
  await page.mouse.click(x + 150, y + 100);
  await shows(page, "#who", "ann");
});

test("names that look like markup stay text", async (t) => {
  const evil = "<img src=x onerror=alert(1)>";
  const write = scratch(t);
  const scenario = {
    description: evil,
    define: { actions: { [evil]: { do: "wait" } }, brains: { [evil]: { actions: [evil] } } },
    spawns: [{ kind: evil, at: [50, 50] }],
  };
  const { page } = await view(t, "#tick=20&agent=0", write(`${evil}.json`, scenario));
  await page.selectOption("#colouring", "action");
  await page.selectOption("#why-not", evil);
  await page.locator("#map").hover();
  for (const place of ["h1", "#description", "#colours", "#kinds", "#roster", "#tip", "#who", "#gist", "#panel", "#answer", "#timeline"]) {
    await shows(page, place, evil);
  }
  write(`${evil}.json`, { ...scenario, [evil]: 1 });
  await shows(page, "#error", evil);
  assert.equal(await page.locator("img").count(), 1, "the logo alone");
});

test("a scenario with nobody in it opens and plays", async (t) => {
  const { page } = await view(t, "", scratch(t)("empty.json", { ticks: 3 }));
  await shows(page, "#roster", "Nobody found");
  await page.locator("#play").click();
  await reaches(page, 3);
});

test("a faction's inspector says what it is saving for and what each purchase waits on", async (t) => {
  const empires = join(ROOT, "scenarios/two-empires.json");
  const tick = 100;
  const { agent, parts } = JSON.parse(execFileSync(WARBAND, ["explain", empires, "--tick", `${tick}`, "--agent", "red", "--json"], { encoding: "utf8" }));
  const { page } = await view(t, `#tick=${tick}`, empires);
  await reaches(page, tick);
  await page.locator("#search").fill(String(agent));
  await page.keyboard.press("Enter");
  await shows(page, "#gist", `Saving for${parts.production.saving_for}`);
  await page.getByRole("tab", { name: "Goals" }).click();
  for (const it of parts.production.waiting) await shows(page, "#panel", it.waits_on.replaceAll("`", ""));
  const lines = await page.locator("#panel td > b").evaluateAll((names) => names.map((name) => name.getClientRects().length));
  assert.deepEqual(new Set(lines), new Set([1]), "a product's name is broken across lines");
});

test("a faction's inspector lists the rest of its build order", async (t) => {
  const production = { resources: { gold: { stock: "self.gold", yields: 1 } }, wants: { army: { products: "soldier", count: 2, soonest: true } } };
  const scenario = scratch(t)("rush.json", {
    specs: ["stock:production"],
    define: {
      products: { barracks: { cost: { gold: 100 }, time: 8, maker: "worker" }, soldier: { cost: { gold: 50 }, time: 3, maker: "barracks" } },
      brains: { nation: { production }, worker: {}, barracks: {}, soldier: {} },
      trees: { make: { handler: "wait" }, gather: { handler: "wait" } },
    },
    sides: { red: { kind: "nation", attributes: { gold: 0 } } },
    spawns: [{ kind: "worker", side: "red", owner: "red", at: [10, 10] }],
    duration: 5,
  });
  const { page } = await view(t, "#tick=30&agent=0&tab=goals", scenario);
  await shows(page, "#panel", "Build orderbarracks › soldier › soldier");
});

test("in a war, every overlay draws, and a soldier's order and commanders are those that explain gives", async (t) => {
  const war = [join(ROOT, "scenarios/border-war.json"), "--set", "agents=120"];
  const tick = 150;
  /** @param {string} agent */
  const explain = (agent) => JSON.parse(execFileSync(WARBAND, ["explain", ...war, "--tick", `${tick}`, "--agent", agent, "--json"], { encoding: "utf8" }));
  const squad = explain("company");
  const soldier = explain(String(squad.parts.membership.members[0]));
  const { page } = await view(t, `#tick=${tick}`, ...war);
  await reaches(page, tick);
  for (const key of "123456c") {
    const before = await picture(page);
    await page.keyboard.press(key);
    await repaints(page, before);
  }
  await page.locator("#search").fill(String(soldier.agent));
  await page.keyboard.press("Enter");
  await shows(page, "#gist", soldier.orders[0].order);
  await shows(page, "#gist", `from ${soldier.names[soldier.orders[0].issuer]}`);
  for (const tab of ["Goals", "Memory", "History", "State", "Command"]) await page.getByRole("tab", { name: tab }).click();
  await shows(page, "#panel", "Chain of command");
  const superiors = soldier.superiors.map((/** @type {string} */ id) => soldier.names[id]);
  assert.deepEqual(await page.locator(".chain .link").allTextContents(), superiors.toReversed());
  await page.locator(".chain .link").last().click();
  await shows(page, "#who", squad.names[squad.agent]);
});
