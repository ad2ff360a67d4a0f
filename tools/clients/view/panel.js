// Findings, lists and search.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { assertSelected, layers, open, press } from "./pages.js";

test("the first error is selected, also in a subgraph", async (context) => {
  const inner = readFileSync("corpus/broken/missing_transpose.py", "utf8").replace("GraphModule", "body");
  const outer = "class GraphModule(torch.nn.Module):\n    def forward(self):\n        return ()\n";
  const page = await open(context, ["view", "-"], { input: outer + inner.replace(/^/gm, "    ") });
  await assertSelected(page, "mm");
  assert.equal(await page.textContent(".box.error b"), "mm");
  await page.selectOption("#graphs", { index: 0 });
  await page.click("#findings .card");
  await assertSelected(page, "mm");
});

test("with only warnings the first is selected, and a long list opens in full", async (context) => {
  const page = await open(context, ["view", "-"], {
    input: layers(50).replace("aten.relu.default(mm_7)", "lib.op.default(w)"),
  });
  await assertSelected(page, "relu_7");
  await page.click("h3:text('Reads') + button");
  await page.click("text=show all 51");
  await page.click("#details button:has-text('t_49')");
  await assertSelected(page, "t_49");
});

test("search takes a pasted operator, and covers every graph", async (context) => {
  const page = await open(context, ["view", "corpus/dialects/log_train.log"]);
  await page.fill("#search", "torch.ops.aten.addmm.default");
  assert.deepEqual(await page.locator("#results .row > :first-child").allTextContents(), [
    "addmm in #2",
    "addmm in #4",
  ]);
  await press(page, "Enter", "Enter");
  await assertSelected(page, "addmm");
  assert.match(await page.inputValue("#graphs"), /^#4 /);
});

test("products whose size depends on data lead the list of FLOPs", async (context) => {
  const page = await open(context, ["view", "corpus/dialects/collective_moe_rank0.py"]);
  assert.match(await page.innerText("h3:text('Most FLOPs') + button"), /\*u\d/);
});

test("text from the graph stays text", async (context) => {
  const hostile = "</script><img src=x onerror=console.log(1)><!-- &amp;";
  const input = `class <img src=x>(torch.nn.Module):
    def forward(self, x: "f32[4]"):
        # Annotation: {'module_fqn': '${hostile}'} File: <b>.py:1 in forward, code: ${hostile}
        a = torch.ops.lib.op.default(x, '${hostile}')
        b = ${hostile}
        return (a,)\n`;
  const page = await open(context, ["view", "-"], { input, hash: `#node=${encodeURIComponent(hostile)}` });
  assert((await page.innerText("#notice")).includes(hostile));
  await page.locator(".box", { hasText: "lib.op" }).click();
  assert((await page.innerText("#details")).includes(hostile) && (await page.innerText(".title")).includes(hostile));
  assert.equal(await page.locator("img").count(), 0);
});
