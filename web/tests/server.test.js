// Whom the viewer's server answers, and with what.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { request } from "node:http";
import { test } from "node:test";

import { WARBAND, scratch, startViewer } from "./harness.js";

/** @type {(url: string, path: string, headers?: Record<string, string>, method?: string) => Promise<number | undefined>} */
function statusOf(url, path, headers = {}, method = "GET") {
  return new Promise((resolve, reject) => {
    request(url, { path, headers, method }, (response) => resolve(response.resume().statusCode)).on("error", reject).end();
  });
}

test("the server answers only its own page", async (t) => {
  const { url } = await startViewer(t, scratch(t)("empty.json", {}));
  const { port, hostname, origin } = new URL(url);
  assert.equal(hostname, "127.0.0.1");
  /** @type {[Record<string, string>, number][]} */
  const cases = [
    [{}, 200],
    [{ Host: `localhost:${port}`, Origin: `http://localhost:${port}` }, 200],
    [{ Origin: origin, "Sec-Fetch-Site": "same-origin" }, 200],
    [{ Host: `other.example:${port}` }, 403],
    [{ Host: `localhost.other.example:${port}` }, 403],
    [{ Host: "127.0.0.1:1" }, 403],
    [{ Origin: "http://other.example" }, 403],
    [{ Origin: "http://127.0.0.1:1" }, 403],
    [{ Origin: "null" }, 403],
    [{ "Sec-Fetch-Site": "cross-site" }, 403],
  ];
  for (const [headers, status] of cases) assert.equal(await statusOf(url, "/api/status", headers), status, JSON.stringify(headers));
  assert.equal(await statusOf(url, "/", { Host: "other.example" }), 403);
  assert.equal(await statusOf(url, "/api/status", {}, "POST"), 405);
  for (const path of ["/api/edit?name=x", "/api/swap"]) {
    assert.equal(await statusOf(url, path), 405, path);
    assert.equal(await statusOf(url, path, { Origin: "http://other.example" }, "POST"), 403, path);
    assert.equal(await statusOf(url, path, { Origin: origin }, "POST"), 422, `a scenario has no use for ${path}`);
  }
});

test("the server serves no file from disk, and outlives bad requests", async (t) => {
  const scenario = scratch(t)("empty.json", {});
  const { url } = await startViewer(t, scenario);
  for (const path of [scenario, `/${scenario}`, "/empty.json", "/../Cargo.toml", "/%2e%2e/Cargo.toml", "/package.json"]) {
    assert.equal(await statusOf(url, path), 404, path);
  }
  for (const path of ["/api/frame", "/api/frame?tick=-1", "/api/frame?tick=99999999999", "/api/agent?tick=0"]) {
    assert.equal(await statusOf(url, path), 400, path);
  }
  assert.equal(await statusOf(url, "/api/agent?tick=0&id=%ff"), 422);
  for (const path of ["/api/agent?tick=0&id=none", "/api/frame?tick=4294967295&routes=NaN,1&influence=x&selected=%00", "/main.js"]) {
    assert.equal(await statusOf(url, path), 200, path);
  }
});

test("a broken scenario or a port that is taken ends the command with status 2", async (t) => {
  const write = scratch(t);
  const { port } = new URL((await startViewer(t, write("empty.json", {}))).url);
  /** @type {[string[], RegExp][]} */
  const cases = [
    [[write("empty.json", {}), "--port", port], /cannot listen on port/],
    [[write("broken.json", "{"), "--port", "0"], /broken\.json/],
  ];
  for (const [args, complaint] of cases) {
    const { status, stderr } = spawnSync(WARBAND, ["view", ...args], { encoding: "utf8", timeout: 30_000 });
    assert.equal(status, 2);
    assert.match(stderr, complaint);
  }
});
