// Everything can be reached by keyboard.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertSelected, boxes, drawn, layers, open, press, TRANSFORMER } from "./pages.js";

/** @param {import("./pages.js").Page} page */
function focused(page) {
  return page.evaluate(() => document.activeElement?.id || document.activeElement?.className);
}

test("one key leads from a result to the drawing, and two more to the panel", async (context) => {
  const page = await open(context, ["view", TRANSFORMER]);
  await press(page, "/");
  await page.keyboard.type("BMM 20, 20]");
  assert.equal(await page.textContent("#results h2"), "2 results");
  await press(page, "Enter", "Enter");
  await assertSelected(page, "bmm_2");
  await press(page, "Escape", "ArrowDown");
  assert.equal(await focused(page), "stage");
  assert.match(await page.innerText("#details pre"), /\(bmm_2, /);
  await press(page, "Tab", "Home", "ArrowRight");
  assert.equal(await page.getAttribute("#memory", "aria-valuenow"), "2");
  await press(page, "Enter");
  await assertSelected(page, await page.innerText("#memory-caption button"));
  await press(page, "Tab");
  assert.equal(await focused(page), "panel");
});

test("all readers of a node can be walked, and the view pans both ways", async (context) => {
  const page = await open(context, ["view", "-"], { input: layers(3), hash: "#node=w" });
  for (const [key, name] of [
    ["ArrowDown", "t_0"],
    ["ArrowRight", "t_1"],
    ["ArrowRight", "t_2"],
    ["ArrowLeft", "t_1"],
  ]) {
    await press(page, key);
    await assertSelected(page, name);
  }
  const before = await page.locator(".selected").boundingBox();
  await press(page, "Shift+ArrowRight", "Shift+ArrowUp");
  await drawn(page);
  const after = await page.locator(".selected").boundingBox();
  assert(before && after && after.x < before.x && after.y > before.y);
});

test("groups are walked, opened and closed", async (context) => {
  const page = await open(context, ["view", TRANSFORMER]);
  const overview = await boxes(page);
  await press(page, "Enter", ...overview.map(() => "ArrowUp"), "ArrowDown", "ArrowDown");
  assert.equal(await page.innerText("#details h2"), "MLP");
  await press(page, "Enter", "ArrowDown");
  assert.notDeepEqual(await boxes(page), overview);
  await press(page, "Backspace");
  assert.deepEqual(await boxes(page), overview);
});
