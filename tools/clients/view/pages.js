// Opens the pages that fxi writes. `fxi` and `chromium` must be on PATH, or at $FXI and $CHROMIUM.
// With BROWSER=firefox, the tests use `firefox-esr` or `firefox` from PATH.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium, firefox } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

export const FXI = process.env.FXI ?? "fxi";
export const IS_FIREFOX = process.env.BROWSER === "firefox";
export const TRANSFORMER = "corpus/models/tiny/train/transformer/full_graph_000.py";

/** @param {string[]} names */
function onPath(...names) {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

const folder = mkdtempSync(join(tmpdir(), "fxi-"));
// This channel drives an ordinary Firefox, where the default needs Playwright's own build.
// package.json holds Playwright at 1.64, since 1.66 sends a command that Firefox 153 ESR does not have.
const browser = await (IS_FIREFOX
  ? firefox.launch({
      channel: "moz-firefox",
      executablePath: onPath("firefox-esr", "firefox"),
      // Playwright never sees a page return from the cache, and a page that is built anew is the harder case.
      firefoxUserPrefs: { "browser.sessionhistory.max_total_viewers": 0 },
    })
  : chromium.launch({
      executablePath: process.env.CHROMIUM ?? onPath("chromium"),
      args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"],
    }));
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});
let pages = 0;

/**
 * Opens the page that a command writes, and fails on any error in the page or request from it.
 * @param {import("node:test").TestContext} context @param {string[]} command
 * @param {{input?: string, hash?: string, size?: [number, number]}} options
 */
export async function open(context, command, { input, hash = "", size: [width, height] = [1200, 720] } = {}) {
  const file = join(folder, `${pages++}.html`);
  const { stderr } = spawnSync(FXI, [...command, command[0] === "view" ? "--out" : "--html", file], { input });
  assert(existsSync(file), String(stderr));
  const page = await browser.newPage({ viewport: { width, height } });
  page.setDefaultTimeout(20_000);
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => faults.push(message.text()));
  page.on("request", (request) => request.isNavigationRequest() || faults.push(request.url()));
  context.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(pathToFileURL(file).href + hash);
  await page.locator(".box").first().waitFor();
  return page;
}

/** Waits until the stage has been drawn. @param {Page} page */
export function drawn(page) {
  return page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
}

/** @param {Page} page @param {string[]} keys */
export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/** Whether all of an element lies within another, and within the window. @param {Page} page @param {string} inner @param {string} outer */
export function isWithin(page, inner, outer) {
  return page.$eval(
    inner,
    (own, outer) => {
      const [a, b] = [own.getBoundingClientRect(), own.closest(outer)?.getBoundingClientRect()];
      const bottom = Math.min(b?.bottom ?? 0, innerHeight);
      return Boolean(b && a.left >= b.left && a.right <= b.right && a.top >= b.top && a.bottom <= bottom);
    },
    outer,
  );
}

/** The panel and the drawing agree on it, and it is in view. @param {Page} page @param {string} name */
export async function assertSelected(page, name) {
  await drawn(page);
  assert.equal(await page.textContent("#details h2"), name);
  assert.equal(await page.textContent(".box.selected b"), name);
  assert(await isWithin(page, ".box.selected", ".stage"));
}

/** The first line of each box in view, from the top. @param {Page} page */
export async function boxes(page, within = "main") {
  await drawn(page);
  return page.$$eval(`${within} .box`, (all) =>
    all
      .sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top)
      .map((box) => [...box.querySelectorAll("b, mark")].map((part) => part.textContent).join(" ")),
  );
}

/** A graph of `count` layers of four nodes each. @param {number} count */
export function layers(count) {
  const layer = (/** @type {number} */ n) => [
    `# Annotation: {'module_fqn': 'layers.${n >> 4}.block${n & 15}'} File: m.py:1 in forward, code: f(h)`,
    `t_${n} = torch.ops.aten.t.default(w)`,
    `mm_${n} = torch.ops.aten.mm.default(h_${n}, t_${n})`,
    `relu_${n} = torch.ops.aten.relu.default(mm_${n})`,
    `h_${n + 1} = torch.ops.aten.add.Tensor(h_${n}, relu_${n})`,
  ];
  const header = 'def forward(self, h_0: "f32[8, 8][8, 1]cpu", w: "f32[8, 8][8, 1]cpu"):';
  return [header, ...Array.from({ length: count }, (_, n) => layer(n)).flat(), `return (h_${count},)\n`].join("\n    ");
}
