// What the viewer calls things, and whether it all fits.

import assert from "node:assert/strict";
import { test } from "node:test";

import { scratch } from "./harness.js";
import { CAMP, picture, reaches, shows, specs, view, viewCamp } from "./viewer-pages.js";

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
  const define = {
    orders: { haul: { actions: ["carry"], context: { amount: "angle(place - position)" } } },
    actions: { carry: { do: "wait" }, lead: { do: { handler: "order", args: { order: "haul", target: "well", item: "pail", place: [3, 4] } } } },
    brains: { worker: { tags: ["hand"] }, gang: { actions: ["lead"] }, boss: { actions: ["muster"] } },
    objects: { thing: {} },
  };
  const { page } = await view(t, "#tick=90", scratch(t)("haul.json", haulage(define)));
  await reaches(page, 90);
  await page.locator("#roster button", { hasText: /^worker #\dv1$/ }).click();
  await shows(page, "#who", /^worker #\dv1$/);
  await shows(page, "#gist", /from gang \d+/);
  await shows(page, "#roster", /^gang \d+$/);
});
