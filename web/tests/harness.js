// The command and the browser, for tests. WARBAND, HARBOUR and CHROMIUM name the programs, if they are not the usual ones.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

/** @import { TestContext } from "node:test" */
/** @import { Browser } from "playwright-core" */

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const WARBAND = process.env.WARBAND ?? join(ROOT, "target/debug/warband");
export const HARBOUR = process.env.HARBOUR ?? join(dirname(WARBAND), "examples/harbour");

export function launchBrowser() {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/**
 * A page that fails its test if a script throws, or if the security policy has to stop anything.
 * @param {TestContext} t
 * @param {Browser} browser
 */
export async function newPage(t, browser) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 860 } });
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
  page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  return page;
}

/**
 * A folder that lasts as long as the test. Gives a function that writes a file there, and gives its path.
 * @param {TestContext} t
 * @returns {(name: string, content: string | object) => string}
 */
export function scratch(t) {
  const folder = mkdtempSync(join(tmpdir(), "warband-"));
  t.after(() => rmSync(folder, { recursive: true }));
  return (name, content) => {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content, null, 1));
    return path;
  };
}

/**
 * Runs `warband view` on a free port until the test ends.
 * @param {TestContext} t
 * @param {string[]} args
 */
export const startViewer = (t, ...args) => startServer(t, WARBAND, ["view", "--port", "0", ...args]);

/**
 * Runs a program that prints its page's address, until the test ends.
 * @param {TestContext} t
 * @param {string} program
 * @param {string[]} args
 */
export async function startServer(t, program, args) {
  const server = spawn(program, args);
  let complaints = "";
  server.stderr.on("data", (text) => (complaints += text));
  t.after(() => server.kill());
  for await (const url of createInterface({ input: server.stdout })) return { url, server };
  throw new Error(`the viewer did not start: ${complaints}`);
}
