// The address is the state, and Back steps back.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertSelected, boxes, drawn, open, press, TRANSFORMER } from "./pages.js";

const LOG = "corpus/dialects/log_train.log";

/** As the browser's buttons do, within the page. @param {import("./pages.js").Page} page @param {number} steps */
function go(page, steps) {
  return page.evaluate(
    (steps) =>
      new Promise((done) => {
        addEventListener("popstate", () => done(undefined), { once: true });
        history.go(steps);
      }),
    steps,
  );
}

/** The menu and the drawing agree on it. @param {import("./pages.js").Page} page @param {string} title */
async function assertGraph(page, title) {
  assert.equal(await page.inputValue("#graphs"), title);
  assert.equal(await page.getAttribute(".stage", "aria-label"), title);
}

test("the graph outlasts reloading and leaving, and Back returns to the one before", async (context) => {
  const page = await open(context, ["view", LOG]);
  const titles = await page.locator("#graphs option").allTextContents();
  await page.selectOption("#graphs", { index: 2 });
  await page.reload();
  await assertGraph(page, "#3 aot_backward_graph · frame 0/0");
  await page.selectOption("#graphs", { index: 4 });
  await page.goto("about:blank");
  await page.evaluate(() => history.back());
  await page.locator(".box").first().waitFor();
  await assertGraph(page, titles[4]);
  await go(page, -1);
  await assertGraph(page, titles[2]);
  await go(page, -1);
  await assertGraph(page, titles[0]);
});

test("a subgraph and its caller lead to each other, a step of history each", async (context) => {
  const page = await open(context, ["view", "corpus/dialects/hop_cond_nested_export.txt"], { hash: "#node=cond" });
  await page.click("#details button:text-is('true_graph_0')");
  assert.match(await page.inputValue("#graphs"), /↳ true_graph_0 in #1$/);
  await page.click("h3:text('Called by') + button");
  await assertSelected(page, "cond");
  await go(page, -1);
  assert.equal(await page.textContent("#details h2"), "true_graph_0");
  await go(page, -1);
  await assertSelected(page, "cond");
  await go(page, 1);
  assert.equal(await page.textContent("#details h2"), "true_graph_0");
});

test("the fold, the open groups, the search and the view are kept", async (context) => {
  const page = await open(context, ["view", TRANSFORMER]);
  await page.selectOption("#folds", "region");
  await page.locator(".box.group").first().click();
  await page.fill("#search", "bmm");
  await press(page, "Escape", "PageDown");
  const before = await boxes(page);
  await page.waitForFunction(() => history.state[0][1] > 600);
  await page.reload();
  assert.deepEqual(await boxes(page), before);
  assert.deepEqual([await page.inputValue("#folds"), await page.inputValue("#search")], ["region", "bmm"]);
  await go(page, -2);
  assert.equal(await page.inputValue("#folds"), "block");
});

test("a reused name reloads to its own node, and an unknown one is named", async (context) => {
  const calls = ["x = torch.relu(x)", "x = torch.neg(x)", "return (x,)\n"];
  const page = await open(context, ["view", "-"], {
    input: ['def forward(self, x: "f32[4]"):', ...calls].join("\n    "),
  });
  await page.click(".box:has-text('torch.neg')");
  await page.reload();
  await drawn(page);
  assert.match(await page.innerText(".box.selected"), /torch.neg/);
  assert.equal(await page.textContent("#notice"), "");
  await page.evaluate(() => location.assign("#graph=7&node=gone"));
  await page.locator("#notice", { hasText: /graph 7, which .* "gone", which/ }).waitFor();
  assert.equal(await page.locator(".box.selected").count(), 0);
});

test("a held key is one step of history", async (context) => {
  const page = await open(context, ["view", TRANSFORMER], { hash: "#node=embedding" });
  for (let repeats = 0; repeats < 8; repeats++) await page.keyboard.down("ArrowDown");
  await page.keyboard.up("ArrowDown");
  assert((await page.evaluate(() => location.hash)).includes(`node=${await page.textContent("#details h2")}&`));
  await go(page, -2);
  await assertSelected(page, "embedding");
});
