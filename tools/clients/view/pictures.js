// Renews the pictures in the docs, which `pngquant` then makes small. MODEL is `Transformer(50257, 768, 12, 12)` of
// tools/models.py, as `torch.export` prints it for 32 × 64 tokens.
//   MODEL=transformer.py node --test tools/clients/view/pictures.js

import { test } from "node:test";
import { drawn, open, TRANSFORMER } from "./pages.js";

test("the pictures are taken", async (context) => {
  const commands = {
    view: ["view", process.env.MODEL ?? TRANSFORMER],
    "side-by-side": ["verify", "corpus/compare/run.log"],
  };
  for (const [name, command] of Object.entries(commands)) {
    const page = await open(context, command);
    await drawn(page);
    await page.screenshot({ path: `docs/${name}.png` });
  }
});
