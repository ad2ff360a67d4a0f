// Two graphs side by side.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { assertSelected, boxes, open, press, TRANSFORMER } from "./pages.js";

test("matched stretches are folded, windows are open, and the parting is selected", async (context) => {
  const input = readFileSync(TRANSFORMER, "utf8").replaceAll("aten.erf.default", "aten.tanh.default");
  const page = await open(context, ["diff", TRANSFORMER, "-"], { input });
  await assertSelected(page, "erf");
  assert.match(await page.innerText("#details .card"), /change 1 of 2.*aten.erf.default → aten.tanh.default/s);
  for (const side of [".pane:first-child", ".pane:last-child"]) {
    const shown = (await boxes(page, side)).map((name) => name.replace(/^\d+ /, ""));
    assert.deepEqual(shown, ["matched nodes", "erf", "matched nodes", "erf_1", "matched nodes"]);
    assert.deepEqual(await page.locator(`${side} .title mark`).allTextContents(), ["changed", "changed"]);
  }
  await press(page, "n", "ArrowUp");
  const name = (await page.textContent("#details h2")) ?? "";
  await page.reload();
  await assertSelected(page, name);
  const [own, other] = [await page.locator(".selected").boundingBox(), await page.locator(".beside").boundingBox()];
  assert.equal(await page.textContent(".beside b"), name);
  assert(own && other && own.y === other.y && other.x < own.x);
});

test("a log opens at the step that differs, and Back returns to it from another", async (context) => {
  const page = await open(context, ["verify", "corpus/compare/run.log"]);
  await assertSelected(page, "copy__1");
  assert.match(await page.inputValue("#graphs"), /^differs: #2 .* → #3 /);
  assert.match(await page.innerText("#details .card"), /^differs.*A gives all 1.0 and B gives all 0.5/s);
  await page.selectOption("#graphs", { index: 0 });
  assert.match(await page.innerText("#verdict"), /^proved/);
  await page.goBack();
  await assertSelected(page, "copy__1");
});

test("the items of a matched tuple are matched too", async (context) => {
  const input = readFileSync(TRANSFORMER, "utf8").replace("permute.default(primals_6, [1, 0])", "t.default(primals_6)");
  const page = await open(context, ["equiv", TRANSFORMER, "-"], { input, hash: "#compare=1&node=getitem_1" });
  assert.match(await page.innerText("#verdict"), /^proved 1 change/);
  await assertSelected(page, "getitem_1");
  assert.equal(await page.textContent(".beside b"), "getitem_1");
});
