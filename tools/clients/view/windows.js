// A small window, dark mode, and the automated check of accessibility.

import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { assertSelected, drawn, IS_FIREFOX, isWithin, open, press, TRANSFORMER } from "./pages.js";

const BROKEN = "corpus/broken/missing_transpose.py";

test("at 640 × 480 a fault's message and a node's facts are in view, and the panel scrolls by keyboard", async (context) => {
  const page = await open(context, ["view", BROKEN], { size: [640, 480] });
  await assertSelected(page, "mm");
  for (const part of [".card", "pre", "dl"]) assert(await isWithin(page, `#details ${part}`, "aside"), part);
  assert(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  await press(page, "/", "m", "m", "Enter");
  assert(await isWithin(page, "#details dl", "aside"));
  await press(page, "Escape", "Tab", "Tab", "End");
  await page.waitForFunction(() => (document.querySelector("aside")?.scrollTop ?? 0) > 50);
});

// The rules are the same in each browser.
test("axe finds no fault in light or dark", { skip: IS_FIREFOX }, async (context) => {
  /** @type {[string[], string][]} */
  const pages = [
    [["view", TRANSFORMER], "#search=bmm"],
    [["view", BROKEN], "#node=mm&search=mm"],
    [["verify", "corpus/compare/run.log"], ""],
  ];
  for (const [command, hash] of pages) {
    const page = await open(context, command, { hash });
    await page.evaluate(axe.source);
    // axe cannot see through a gradient, and passes over what a screen reader is not shown.
    await page.addStyleTag({ content: ".box.group { background-image: none }" });
    await page.$$eval(".world", (all) => {
      for (const world of all) world.ariaHidden = null;
    });
    for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
      await page.emulateMedia({ colorScheme });
      await drawn(page);
      const { violations } = /** @type {axe.AxeResults} */ (await page.evaluate("axe.run()"));
      const said = violations.flatMap(({ id, nodes }) =>
        nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
      );
      assert.deepEqual(said, [], `${command} in ${colorScheme}`);
    }
  }
});
