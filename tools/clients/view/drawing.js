// The overview, the groups and the timeline.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { assertSelected, boxes, drawn, FXI, isWithin, layers, open, press, TRANSFORMER } from "./pages.js";

/** @param {import("./pages.js").Page} page */
async function assertNoOverlap(page) {
  await drawn(page);
  const all = await page.$$eval(".box", (all) => all.map((box) => box.getBoundingClientRect().toJSON()));
  assert(all.length > 1 && all.length < 400);
  for (const [index, a] of all.entries()) {
    assert(
      !all.slice(0, index).some((b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom),
    );
  }
}

test("a model opens whole, with its repeated block drawn once", async (context) => {
  const page = await open(context, ["view", TRANSFORMER]);
  assert.deepEqual((await boxes(page)).slice(1, 4), ["attention", "MLP", "block 2 of 2"]);
  assert.match(
    await page.innerText(".title:has(mark)"),
    /attention \+ MLP\s× 2\s.* MFLOPs · .* KiB inputs · peak .* KiB/,
  );
  assert(await isWithin(page, ".box:has-text('output')", ".stage"));
});

test("a group opens and closes, and no boxes overlap in any fold", async (context) => {
  const page = await open(context, ["view", TRANSFORMER, "--fold", "line"]);
  await page.locator(".box.group", { hasText: "models.py:53" }).first().click();
  await page.locator(".box", { hasText: "embedding_1" }).click();
  await assertSelected(page, "embedding_1");
  assert.match(
    await page.innerText("#details"),
    /f32\[20, 48\].*tools\/models.py:53 in forward.*self.tokens\(tokens\)/s,
  );
  await page.click(".title");
  await page.locator(".box", { hasText: "embedding_1" }).waitFor({ state: "detached" });
  for (const fold of ["line", "region", "block"]) {
    await page.selectOption("#folds", fold);
    for (const control of ["#open-all", "#close-all"]) {
      await page.click(control);
      await assertNoOverlap(page);
    }
  }
});

test("the timeline and the nodes lead to each other", async (context) => {
  const page = await open(context, ["view", TRANSFORMER]);
  const cost = execFileSync(FXI, ["cost", TRANSFORMER, "--format=json", "--quiet"]).toString();
  await page.click("#memory-caption button");
  await assertSelected(page, JSON.parse(cost).files[0].graphs[0].peak_node);
  await page.click("#memory", { position: { x: 1, y: 20 } });
  await assertSelected(page, "embedding");
  assert.match(await page.innerText("#memory-caption"), /KiB at embedding$/);
});

test("the timeline follows the graph while the pointer rests on it", async (context) => {
  const page = await open(context, ["view", "corpus/dialects/log_train.log"], { hash: "#graph=3" });
  const before = await page.innerText("#memory-caption");
  await page.hover("#memory", { position: { x: 800, y: 20 } });
  await page.selectOption("#graphs", { index: 0 });
  const peak = (await page.innerText("#details dl")).match(/Peak memory\s(.*)/)?.[1];
  assert(!before.includes(`peak ${peak}`) && (await page.innerText("#memory-caption")).includes(`peak ${peak}`));
});

test("of 10,000 nodes only those in view are elements, and any can be reached", async (context) => {
  const page = await open(context, ["view", "-"], { input: layers(2500) });
  assert.match(await page.innerText(".title:has(mark)"), /× 2500/);
  await page.fill("#search", "mm_1200");
  await press(page, "Enter");
  await assertSelected(page, "mm_1200");
  assert((await boxes(page)).includes("blocks 2 to 1200 × 1199"));
  await page.click("#open-all");
  await assertNoOverlap(page);
  await page.click("text=fit");
  await page.locator(".box").first().waitFor({ state: "detached" });
});
