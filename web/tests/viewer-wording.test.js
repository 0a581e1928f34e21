// What the viewer calls things, and whether it all fits.

import assert from "node:assert/strict";
import { test } from "node:test";

import { scratch } from "./harness.js";
import { CAMP, overflowing, picture, reaches, repaints, shows, specs, view, viewCamp } from "./viewer-pages.js";

test("in the tick of a choice, the map, the timeline and the inspector name the same action", async (t) => {
  const actions = { strike: { do: "wait" }, charge: { priority: 8, considerations: ["time >= 1"], do: "wait" } };
  const define = { actions, brains: { unit: { think: 0, actions: ["strike", "charge"] } } };
  const scenario = { define, map: { open: [40, 40] }, spawns: [{ kind: "unit", at: [20, 20] }] };
  const { page } = await view(t, "#tick=29&agent=0&colour=action", scratch(t)("duel.json", scenario));
  await page.locator("#map").hover();
  for (const [tick, action] of Object.entries({ 29: "strike", 30: "charge", 31: "charge" })) {
    await reaches(page, Number(tick));
    await page.locator("body:not(.stale)").waitFor();
    for (const place of ["#tip", "#colours", "#timeline .now", "#gist b"]) await shows(page, place, action);
    if (tick === "30") await shows(page, ".won .verdict", "starts");
    await page.keyboard.press("ArrowRight");
  }
});

test("a failure's leaf and reason show in the inspector, the history and the timeline", async (t) => {
  const raid = { contexts: { fetch: "within", range: 99 }, do: [{ wait: 0.1 }, "attack"] };
  const define = { actions: { raid }, brains: { worker: { actions: ["raid"] } } };
  const scenario = { define, kinds: { worker: { attributes: { health: 9 } } }, spawns: CAMP.spawns };
  const { page } = await view(t, "#tick=8&agent=ann&tab=history&why=raid", scratch(t)("raid.json", scenario));
  await shows(page, "#gist", /Last failureraid › attack: out of range at tick \d/);
  await shows(page, "#panel", "failed at attack: out of range");
  await shows(page, "#answer", /backing off.*attack failed at tick \d: out of range/);
  await page.locator('.span.failed[title$="out of range"]').waitFor();
});

test("reused ids, squads, items and the parts of a context read plainly", async (t) => {
  const haul = { handler: "order", args: { order: "haul", target: "self", item: "'pail'", place: [3, 4] } };
  const define = {
    orders: { haul: { actions: ["carry"], done: false, context: { amount: "position.x - 100" } } },
    actions: { carry: { do: "wait" }, lead: { do: haul } },
    brains: { worker: {}, gang: { actions: ["lead"], command: { composition: { tag: "worker", count: 1 } } }, boss: { command: { raises: "gang" } } },
  };
  const spawns = [{ kind: "boss", name: "chief", at: [9, 9] }, { kind: "worker", name: "old", at: [9, 9] }];
  const events = [{ at: 0, do: { kill: "old" } }, { at: 1, do: { spawn: { kind: "worker", at: [10, 10], owner: "chief" } } }];
  const { page } = await view(t, "#tick=150", scratch(t)("haul.json", { define, spawns, events }));
  await reaches(page, 150);
  await page.locator("#roster button", { hasText: /^worker #\dv1$/ }).click();
  await shows(page, "#who", /^worker #\dv1$/);
  await shows(page, "#roster button", /^gang \d+$/);
  for (const text of [/from gang \d+/, /item '?pail/, "order's place 3.0, 4.0", "order's amount -90, position.x - 100"]) await shows(page, "#gist", text);
  assert.doesNotMatch(String(await page.locator("body").textContent()), /group:|name:|\d{10}/);
});

test("an agent that has died keeps its name and its history", async (t) => {
  const { page } = await viewCamp(t, "#tick=400&agent=1");
  await shows(page, "#who", "bob");
  await shows(page, "#panel", /last seen at tick 300.*eat/);
  await page.locator('#timeline .span[title^="eat"]').first().waitFor();
});

test("the end names its condition and gives the metrics", async (t) => {
  const write = scratch(t);
  write("specs/camp.json", specs());
  const { page } = await view(t, "#tick=600", write("camp.json", { ...CAMP, end: { dusk: "time >= 5" }, metrics: { hours: "time * 2" } }));
  await shows(page, "#toast", /The run ends: duskbecause time >= 5hours10/);
});

test("a pressed entry of the legend that empties dims nothing, and can be released", async (t) => {
  const write = scratch(t);
  write("specs/camp.json", { ...specs(), brains: { ...specs().brains, scout: { actions: ["rest"] } } });
  const { page } = await view(t, "#colour=kind", write("camp.json", { ...CAMP, spawns: [CAMP.spawns[0], { ...CAMP.spawns[1], kind: "scout" }] }));
  const scouts = page.locator("#colours button", { hasText: "scout" });
  const bright = await picture(page);
  await scouts.click();
  await repaints(page, bright);
  await page.locator("#scrub").fill("400");
  await shows(page, "#colours", "scout0");
  const pressed = await picture(page);
  await scouts.click();
  await scouts.waitFor({ state: "detached" });
  assert.ok((await picture(page)) === pressed, "the map was not dimmed");
});

test("at 1280 and 960 pixels, long names fit, and an error's marker is in view", async (t) => {
  const long = "the_most_honourable_company_of_".repeat(3);
  const [action, kind, name, side] = ["action", "kind", "name", "side"].map((it) => long + it);
  const define = { actions: { [action]: { considerations: [`self.${long}`], do: "wait" } }, brains: { [kind]: { actions: [action] } } };
  const kinds = { [kind]: { attributes: { [long]: 1 } } };
  const scenario = { description: long, define, kinds, sides: { [side]: {} }, spawns: [{ kind, name, side, at: [50, 50] }], end: { [long]: "time > 2" } };
  const write = scratch(t);
  const { page } = await view(t, `#tick=999&agent=${name}&why=${action}`, write(`${long}.json`, scenario));
  await shows(page, "#answer", action);
  for (const tab of ["Decision", "History", "State"]) {
    await page.getByRole("tab", { name: tab }).click();
    for (const width of [1280, 960]) assert.deepEqual(await overflowing(page, width), [], `${tab} at ${width}`);
  }
  write(`${long}.json`, JSON.stringify({ ...scenario, durration: 1 }));
  await shows(page, "#error mark", "durration");
  for (const width of [1280, 960]) {
    assert.deepEqual(await overflowing(page, width), []);
    const [box, mark] = await Promise.all(["#error", "#error mark"].map((it) => page.locator(it).boundingBox()));
    assert.ok(box && mark && mark.x + mark.width <= box.x + box.width && mark.y + mark.height <= box.y + box.height, `the marker at ${width}`);
  }
});
