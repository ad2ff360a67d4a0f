// Uses the page of `fxi view` in Chromium. `fxi` and `chromium` must be on PATH, or at $FXI and $CHROMIUM.
//   node --test tools/clients/view.test.js
// With SCREENSHOT=docs/view.png it also renews the picture in the docs, which `pngquant` then makes small.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const TRANSFORMER = "corpus/models/tiny/train/transformer/full_graph_000.py";
const folder = mkdtempSync(join(tmpdir(), "fxi-"));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-quic"],
});
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/**
 * Opens a graph with no network, and fails on any error in the page or request from it.
 * @param {import("node:test").TestContext} context @param {string} path @param {string} [input]
 */
async function open(context, path, input) {
  const file = join(folder, "graph.html");
  const drawn = spawnSync(process.env.FXI ?? "fxi", ["view", path, "--out", file], { input, encoding: "utf8" });
  assert.match(drawn.stderr, /^Drew /m);
  const page = await browser.newPage({ viewport: { width: 1200, height: 720 }, offline: true });
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => faults.push(message.text()));
  page.on("request", (request) => request.isNavigationRequest() || faults.push(request.url()));
  context.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(pathToFileURL(file).href);
  await page.locator(".box").first().waitFor();
  return page;
}

/** Waits until the stage has been drawn. @param {import("playwright-core").Page} page */
function drawn(page) {
  return page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
}

/** @param {import("playwright-core").Page} page @param {string} name */
async function assertSelected(page, name) {
  await drawn(page);
  assert.equal(await page.textContent("#details h2"), name);
  assert.equal(await page.textContent(".box.selected b"), name);
  const [box, stage] = [await page.locator(".selected").boundingBox(), await page.locator("#stage").boundingBox()];
  assert(box && stage && box.x >= 0 && box.x < stage.width && box.y >= stage.y && box.y < stage.y + stage.height);
}

/** @param {import("playwright-core").Page} page */
async function assertNoOverlap(page) {
  await drawn(page);
  const boxes = await page.$$eval(".box", (all) => all.map((box) => box.getBoundingClientRect().toJSON()));
  assert(boxes.length > 3 && boxes.length < 400);
  for (const [index, a] of boxes.entries()) {
    assert(
      !boxes.slice(0, index).some((b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom),
    );
  }
}

test("a group opens and closes, and no boxes overlap in any fold", async (context) => {
  const page = await open(context, TRANSFORMER);
  await page.locator(".box.group", { hasText: "models.py:53" }).first().click();
  await page.locator(".box", { hasText: "embedding_1" }).click();
  await assertSelected(page, "embedding_1");
  assert.match(
    await page.innerText("#details"),
    /f32\[20, 48\].*tools\/models.py:53 in forward.*self.tokens\(tokens\)/s,
  );
  await page.click(".title");
  await page.locator(".box", { hasText: "embedding_1" }).waitFor({ state: "detached" });
  for (const control of ["#open-all", "[value=region]", "#open-all", "#close-all", "[value=scope]", "[value=none]"]) {
    await page.click(control);
    await assertNoOverlap(page);
  }
});

test("search, the keys and the address lead to a node", async (context) => {
  const page = await open(context, TRANSFORMER);
  await page.keyboard.press("/");
  await page.keyboard.type("BMM 20, 20]");
  assert.equal(await page.textContent("#results h3"), "2 results");
  await page.keyboard.press("Enter");
  await assertSelected(page, "bmm");
  await page.keyboard.press("Enter");
  await assertSelected(page, "bmm_2");
  await page.reload();
  await assertSelected(page, "bmm_2");
  await page.keyboard.press("ArrowDown");
  await drawn(page);
  assert.match(await page.innerText("#details pre"), /\(bmm_2, /);
  if (process.env.SCREENSHOT) {
    await page.goto(page.url().replace(/#.*/, "#node=sub"));
    await assertSelected(page, "sub");
    await page.screenshot({ path: process.env.SCREENSHOT });
  }
});

test("the timeline and the nodes lead to each other", async (context) => {
  const page = await open(context, TRANSFORMER);
  const cost = execFileSync(process.env.FXI ?? "fxi", ["cost", TRANSFORMER, "--format=json", "--quiet"]).toString();
  await page.click("#memory-caption button");
  await assertSelected(page, JSON.parse(cost).files[0].graphs[0].peak_node);
  await page.click("#memory", { position: { x: 1, y: 40 } });
  await assertSelected(page, "embedding");
  assert.match(await page.innerText("#memory-caption"), /KiB at embedding$/);
});

test("the first error is selected, also in a subgraph", async (context) => {
  const inner = readFileSync("corpus/broken/missing_transpose.py", "utf8").replace("GraphModule", "body");
  const outer = "class GraphModule(torch.nn.Module):\n    def forward(self):\n        return ()\n";
  const page = await open(context, "-", outer + inner.replace(/^/gm, "    "));
  await assertSelected(page, "mm");
  assert.equal(await page.textContent(".box.error b"), "mm");
  await page.selectOption("#graphs", { index: 0 });
  await page.click("#findings .finding");
  await assertSelected(page, "mm");
});

test("text from the graph stays text", async (context) => {
  const hostile = "</script><img src=x onerror=console.log(1)><!-- &amp;";
  const page = await open(
    context,
    "-",
    `class <img src=x>(torch.nn.Module):
    def forward(self, x: "f32[4]"):
        # Annotation: {'module_fqn': '${hostile}'} File: <b>.py:1 in forward, code: ${hostile}
        a = torch.ops.lib.op.default(x, '${hostile}')
        b = ${hostile}
        return (a,)\n`,
  );
  await page.locator(".box", { hasText: "lib.op" }).click();
  assert((await page.innerText("#details")).includes(hostile) && (await page.innerText(".title")).includes(hostile));
  assert.equal(await page.locator("img").count(), 0);
});

test("of 10,000 nodes only those in view are elements, and the last can be reached", async (context) => {
  const layer = (/** @type {number} */ n) => [
    `# Annotation: {'module_fqn': 'layers.${n >> 4}.block${n & 15}'} File: m.py:1 in forward, code: f(h)`,
    `t_${n} = torch.ops.aten.t.default(w)`,
    `mm_${n} = torch.ops.aten.mm.default(h_${n}, t_${n})`,
    `relu_${n} = torch.ops.aten.relu.default(mm_${n})`,
    `h_${n + 1} = torch.ops.aten.add.Tensor(h_${n}, relu_${n})`,
  ];
  const lines = Array.from({ length: 2500 }, (_, n) => layer(n)).flat();
  const header = 'def forward(self, h_0: "f32[8, 8][8, 1]cpu", w: "f32[8, 8][8, 1]cpu"):';
  const page = await open(context, "-", [header, ...lines, "return (h_2500,)\n"].join("\n    "));
  await page.click("#open-all");
  await assertNoOverlap(page);
  await page.click("#fit");
  await page.locator(".box").first().waitFor({ state: "detached" });
  await page.fill("#search", "mm_2499");
  await page.keyboard.press("Enter");
  await assertSelected(page, "mm_2499");
  await assertNoOverlap(page);
});
