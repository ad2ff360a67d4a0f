// The live memory at each call. A click selects a call, and a selected node shows how long its storage lives.

class Timeline {
  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    /** @type {number | undefined} */
    this.hovered = undefined;
    const canvas = byId("memory");
    const stepAt = (/** @type {MouseEvent} */ event) => {
      // Of the calls under one pixel, the one that is drawn there: the highest.
      const { bytes } = viewer.model.graph.memory ?? { bytes: [] };
      const [first, end] = stepsAt(event.offsetX, canvas.clientWidth, bytes.length);
      return highest(bytes, first, end);
    };
    canvas.addEventListener("mousemove", (event) => this.hover(stepAt(event)));
    canvas.addEventListener("mouseleave", () => this.hover(undefined));
    canvas.addEventListener("click", (event) => viewer.select(viewer.model.graph.memory?.calls[stepAt(event)]));
  }

  /** @param {number | undefined} step */
  hover(step) {
    this.hovered = step;
    this.draw();
  }

  draw() {
    const { model, selected } = this.viewer;
    const { memory, note, estimated } = model.graph;
    const [caption, title] = [byId("memory-caption"), element("b", "", "Live memory  ")];
    byId("memory").hidden = !memory;
    if (!memory) return caption.replaceChildren(title, element("span", "quiet", note));

    const peak = highest(memory.bytes, 0, memory.bytes.length);
    const chosen = selected === undefined ? undefined : model.steps.get(selected);
    const at = (/** @type {number} */ step) => {
      const place = memory.calls[step];
      return [
        `${bytesText(memory.bytes[step])} at `,
        button("link", () => this.viewer.select(place), model.nodes[place].name),
      ];
    };
    const shown = this.hovered ?? chosen;
    const remarks = [note, estimated && "an estimate"].filter(Boolean).map((remark) => ` · ${remark}`);
    caption.replaceChildren(
      title,
      " peak ",
      ...at(peak),
      ...(shown === undefined || shown === peak ? [] : [" · ", ...at(shown)]),
      element("span", "quiet", remarks.join("")),
    );

    const { pen, width, height, color } = freshCanvas("memory");
    const steps = memory.bytes.length;
    const rise = (/** @type {number} */ bytes) => (bytes / (memory.bytes[peak] || 1)) * (height - 8);
    pen.fillStyle = color("group");
    for (let x = 0, before = rise(memory.bytes[0]); x < width; x++) {
      const level = rise(memory.bytes[highest(memory.bytes, ...stepsAt(x, width, steps))]);
      pen.globalAlpha = 0.25;
      pen.fillRect(x, height - level, 1, level);
      pen.globalAlpha = 1;
      pen.fillRect(x, height - Math.max(level, before), 1, Math.abs(level - before) + 1.5);
      before = level;
    }
    const owner = selected === undefined ? undefined : (model.nodes[selected].owner ?? selected);
    pen.fillStyle = color("accent");
    for (const { first, last } of memory.storages.filter((storage) => storage.maker === owner)) {
      pen.fillRect((first / steps) * width, height - 5, Math.max(2, ((last + 1 - first) / steps) * width), 5);
    }
    const mark = (/** @type {number | undefined} */ step, /** @type {string} */ name) => {
      pen.fillStyle = color(name);
      if (step !== undefined) pen.fillRect(((step + 0.5) / steps) * width - 0.75, 0, 1.5, height);
    };
    for (const [step, place] of memory.calls.entries()) if (model.severity([place]) === "error") mark(step, "error");
    mark(peak, "product");
    mark(this.hovered, "quiet");
    mark(chosen, "accent");
  }
}

/** The steps under one pixel. @param {number} x @param {number} width @param {number} steps @returns {[number, number]} */
function stepsAt(x, width, steps) {
  const first = Math.max(0, Math.min(steps - 1, Math.floor((x / width) * steps)));
  return [first, Math.min(steps, Math.floor(((x + 1) / width) * steps))];
}

/** The first index of the greatest value in a range. @param {number[]} values @param {number} first @param {number} end */
function highest(values, first, end) {
  let best = first;
  for (let index = first; index < end; index++) if (values[index] > values[best]) best = index;
  return best;
}
