// The live memory at each call. A click or a key selects a call, and a selected node shows how long its storage lives.

class Timeline {
  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    this.canvas = /** @type {HTMLCanvasElement} */ (byId("memory"));
    /** Where the pointer is, in pixels. Which call is there depends on the graph. @type {number | undefined} */
    this.pointer = undefined;
    this.canvas.addEventListener("mousemove", (event) => this.hover(event.offsetX));
    this.canvas.addEventListener("mouseleave", () => this.hover(undefined));
    this.canvas.addEventListener("click", (event) => this.select(this.stepAt(event.offsetX)));
    this.canvas.addEventListener("keydown", (event) => this.press(event));
    new ResizeObserver(() => this.draw()).observe(this.canvas);
  }

  get bytes() {
    return this.viewer.pane.model.graph.memory?.bytes ?? [];
  }

  get peak() {
    return highest(this.bytes, 0, this.bytes.length);
  }

  /** The step of the selected node, if it is a call. */
  get chosen() {
    const { model, chosen } = this.viewer.pane;
    return typeof chosen === "number" ? model.steps.get(chosen) : undefined;
  }

  /** Of the calls under one pixel, the one that is drawn there: the highest. @param {number} x */
  stepAt(x) {
    return highest(this.bytes, ...stepsAt(x, this.canvas.clientWidth, this.bytes.length));
  }

  /** @param {number | undefined} x */
  hover(x) {
    this.pointer = x;
    this.draw();
  }

  /** @param {number} step */
  select(step) {
    const { pane } = this.viewer;
    this.viewer.select(pane, pane.model.graph.memory?.calls[Math.max(0, Math.min(this.bytes.length - 1, step))]);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const [at, leap] = [this.chosen ?? -1, Math.ceil(this.bytes.length / 20)];
    const step = {
      ArrowLeft: at - 1,
      ArrowDown: at - 1,
      ArrowRight: at + 1,
      ArrowUp: at + 1,
      PageDown: at - leap,
      PageUp: at + leap,
      Home: 0,
      End: Infinity,
      Enter: this.peak,
    }[event.key];
    if (step === undefined || isBrowsers(event)) return;
    event.preventDefault();
    this.pointer = undefined;
    this.select(step);
  }

  draw() {
    const { memory, note } = this.viewer.pane.model.graph;
    const side = this.viewer.comparison ? ` of ${"AB"[this.viewer.pane.side]}` : "";
    const title = element("b", "", `Live memory${side} `);
    this.canvas.hidden = !memory;
    const hovered = this.pointer === undefined ? undefined : this.stepAt(this.pointer);
    const caption = memory ? this.describe(memory, hovered ?? this.chosen) : [element("span", "quiet", note)];
    byId("memory-caption").replaceChildren(title, ...caption);
    if (memory) this.plot(memory, hovered);
  }

  /** @param {Memory} memory @param {number | undefined} shown */
  describe(memory, shown) {
    const [{ graph, nodes }, { peak, canvas }] = [this.viewer.pane.model, this];
    const at = (/** @type {number} */ step) => {
      const link = button("link", () => this.select(step), nodes[memory.calls[step]].name);
      // The keys of the timeline lead there too.
      link.tabIndex = -1;
      return [`${bytesText(memory.bytes[step])} at `, link];
    };
    const step = this.chosen ?? peak;
    canvas.ariaValueMax = String(memory.bytes.length);
    canvas.ariaValueNow = String(step + 1);
    canvas.ariaValueText = `${bytesText(memory.bytes[step])} at ${nodes[memory.calls[step]].name}`;
    const remarks = [graph.note, graph.estimated && "an estimate"].filter(Boolean).map((remark) => ` · ${remark}`);
    const other = shown === undefined || shown === peak ? [] : [" · ", ...at(shown)];
    return ["peak ", ...at(peak), ...other, element("span", "quiet", remarks.join(""))];
  }

  /** @param {Memory} memory @param {number | undefined} hovered */
  plot(memory, hovered) {
    const { pen, width, height, color } = freshCanvas(this.canvas);
    const [{ model, chosen }, { peak }, steps] = [this.viewer.pane, this, memory.bytes.length];
    const rise = (/** @type {number} */ bytes) => (bytes / (memory.bytes[peak] || 1)) * (height - 8);
    const places = chosen === undefined || typeof chosen === "number" ? [] : nodesOf(chosen);
    const inGroup = new Set(places.map((place) => model.steps.get(place)));
    pen.fillStyle = color("group");
    for (let x = 0, before = rise(memory.bytes[0]); x < width; x++) {
      const step = highest(memory.bytes, ...stepsAt(x, width, steps));
      const level = rise(memory.bytes[step]);
      pen.globalAlpha = inGroup.has(step) ? 0.7 : 0.25;
      pen.fillRect(x, height - level, 1, level);
      pen.globalAlpha = 1;
      pen.fillRect(x, height - Math.max(level, before), 1, Math.abs(level - before) + 1.5);
      before = level;
    }
    pen.fillStyle = color("accent");
    for (const { first, last } of typeof chosen === "number"
      ? model.storages[model.nodes[chosen].owner ?? chosen]
      : []) {
      pen.fillRect((first / steps) * width, height - 5, Math.max(2, ((last + 1 - first) / steps) * width), 5);
    }
    const mark = (/** @type {number | undefined} */ step, /** @type {string} */ name) => {
      pen.fillStyle = color(name);
      if (step !== undefined) pen.fillRect(((step + 0.5) / steps) * width - 0.75, 0, 1.5, height);
    };
    for (const [step, place] of memory.calls.entries()) if (model.severity([place]) === "error") mark(step, "error");
    mark(peak, "product");
    mark(hovered, "quiet");
    mark(this.chosen, "accent");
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
