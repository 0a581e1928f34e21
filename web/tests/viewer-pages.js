// Opens the viewer's page on small scenarios, and waits for what it shows.

import { after } from "node:test";

import { launchBrowser, newPage, scratch, startViewer } from "./harness.js";

/** @import { TestContext } from "node:test" */
/** @import { Page } from "playwright-core" */

export const browser = await launchBrowser();
after(() => browser.close());

export const specs = (restPriority = 1) => ({
  actions: {
    rest: { priority: restPriority, do: { wait: 1 } },
    eat: { priority: 4, considerations: [{ input: "self.hunger", lo_mark: 0, hi_mark: 8 }], do: [{ wait: 1 }, { wait: 1 }] },
    flee: { priority: 16, considerations: ["self.hunger > 100"], do: "wait" },
  },
  brains: { worker: { actions: ["rest", "eat", "flee"] } },
});

export const CAMP = {
  specs: "specs",
  duration: 20,
  map: { open: [40, 40] },
  kinds: { worker: { attributes: { hunger: 6 } } },
  spawns: [
    { kind: "worker", name: "ann", at: [20, 20] },
    { kind: "worker", name: "bob", at: [5, 5] },
  ],
  events: [{ at: 10, do: { kill: "bob" } }],
};

/** @type {(t: TestContext, hash: string, ...args: string[]) => Promise<{page: Page, server: import("node:child_process").ChildProcess}>} */
export async function view(t, hash, ...args) {
  const [page, { url, server }] = await Promise.all([newPage(t, browser), startViewer(t, ...args)]);
  await page.goto(url + hash);
  await page.waitForSelector("body[data-now]");
  return { page, server };
}

/** @param {TestContext} t */
export async function viewCamp(t, hash = "") {
  const write = scratch(t);
  write("specs/camp.json", specs());
  return { write, ...(await view(t, hash, write("camp.json", CAMP))) };
}

/** @type {(page: Page, tick: number) => Promise<unknown>} */
export const reaches = (page, tick) => page.waitForSelector(`body[data-now="${tick}"]`);
/** @type {(page: Page, selector: string, hasText: string | RegExp) => Promise<void>} */
export const shows = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();

/** @param {Page} page */
export async function picture(page) {
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  return page.locator("#map").evaluate((map) => /** @type {HTMLCanvasElement} */ (map).toDataURL());
}

/** @type {(page: Page, before: string) => Promise<unknown>} */
export const repaints = (page, before) => page.waitForFunction((old) => document.querySelector("canvas")?.toDataURL() !== old, before, { polling: 100 });

/** @param {Page} page */
export const tickOf = async (page) => Number(await page.locator("body").getAttribute("data-now"));
/** @type {(page: Page, tick: number) => Promise<unknown>} */
export const passes = (page, tick) => page.waitForFunction((least) => Number(document.body.dataset.now) > least, tick);

/**
 * At a width of the window, what sticks out of the part of the page that holds it, without being cut off or scrolled.
 * @type {(page: Page, width: number) => Promise<string[]>}
 */
export async function overflowing(page, width) {
  await page.setViewportSize({ width, height: 720 });
  await picture(page);
  return page.evaluate(() => {
    const inspector = "aside, #identity, #gist, #tabs, #panel, #ask, #changes";
    const parts = document.querySelectorAll(`html, header, nav, main, footer, #timeline, #error, #toast, ${inspector}`);
    return [...parts].filter((part) => part.scrollWidth > part.clientWidth + 1).map((part) => part.id || part.localName);
  });
}
