// Shows a layout. Edges are drawn on a canvas, and only the boxes in view are elements, so a frame's cost does not
// grow with the graph.

/** Below this scale no text can be read, and boxes are drawn on the canvas too. */
const READABLE = 0.35;

class Stage {
  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    this.root = byId("stage");
    /** The point of the layout that is in the middle of the stage, and the scale. */
    this.camera = { x: 0, y: 0, scale: 1 };
    /** @type {Map<Box | Frame, HTMLElement>} */
    this.shown = new Map();
    this.isPending = false;
    this.listen();
  }

  listen() {
    const wheel = (/** @type {WheelEvent} */ event) => {
      event.preventDefault();
      const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 24;
      const { left, top, width, height } = this.root.getBoundingClientRect();
      const [x, y] = [event.clientX - left - width / 2, event.clientY - top - height / 2];
      if (event.ctrlKey || event.metaKey)
        this.zoom(Math.exp(-Math.max(-40, Math.min(40, event.deltaY * unit)) / 150), x, y);
      else this.pan(event.deltaX * unit, event.deltaY * unit);
    };
    this.root.addEventListener("wheel", wheel, { passive: false });
    /** @type {{x: number, y: number} | undefined} */
    let grip;
    this.root.addEventListener("pointerdown", (event) => {
      grip = { x: event.clientX, y: event.clientY };
    });
    this.root.addEventListener("pointermove", (event) => {
      if (!grip || event.buttons !== 1) return;
      const [dx, dy] = [grip.x - event.clientX, grip.y - event.clientY];
      // A drag begins after a few pixels. Capturing the pointer then keeps it from being a click.
      if (!this.root.hasPointerCapture(event.pointerId) && Math.hypot(dx, dy) < 4) return;
      this.root.setPointerCapture(event.pointerId);
      grip = { x: event.clientX, y: event.clientY };
      this.pan(dx, dy);
    });
    byId("edges").addEventListener("click", (event) => {
      if (this.camera.scale >= READABLE) return this.viewer.select(undefined);
      const y = this.camera.y + (event.offsetY - this.root.clientHeight / 2) / this.camera.scale;
      this.look(0, y, 0.8);
    });
    byId("zoom-in").addEventListener("click", () => this.zoom(1.4, 0, 0));
    byId("zoom-out").addEventListener("click", () => this.zoom(1 / 1.4, 0, 0));
    byId("fit").addEventListener("click", () => this.fit());
  }

  /** @param {number} x @param {number} y @param {number} scale */
  look(x, y, scale) {
    const { left, right, height } = this.viewer.layout;
    this.camera = { x: Math.max(left, Math.min(right, x)), y: Math.max(0, Math.min(height, y)), scale };
    this.schedule();
  }

  /** @param {number} dx @param {number} dy */
  pan(dx, dy) {
    const { x, y, scale } = this.camera;
    this.look(x + dx / scale, y + dy / scale, scale);
  }

  /** The point at (dx, dy) from the middle stays where it is. @param {number} factor @param {number} dx @param {number} dy */
  zoom(factor, dx, dy) {
    const { x, y, scale } = this.camera;
    const next = Math.max(Math.min(this.fittingScale(), READABLE), Math.min(2.5, scale * factor));
    this.look(x + dx / scale - dx / next, y + dy / scale - dy / next, next);
  }

  fittingScale() {
    const { left, right, height } = this.viewer.layout;
    return Math.min(1, this.root.clientWidth / (right - left + 120), this.root.clientHeight / (height + 40));
  }

  fit() {
    const { left, right, height } = this.viewer.layout;
    this.look((left + right) / 2, (height - ROW_GAP) / 2, this.fittingScale());
  }

  /** All of a small graph, or the start of a large one. */
  start() {
    if (this.fittingScale() > 0.7) this.fit();
    else this.look(0, this.firstMiddle(0.9), 0.9);
  }

  /** Where the middle of the stage is when the graph starts at its top. @param {number} scale */
  firstMiddle(scale) {
    return this.root.clientHeight / 2 / scale - 24;
  }

  /** Brings a box into view, unless it is. @param {Box} box */
  reveal(box) {
    const { x, y, scale } = this.camera;
    const isInView =
      (Math.abs(box.x - x) + box.width / 2) * scale < this.root.clientWidth / 2 &&
      (Math.abs(box.y - y) + 2 * BOX_HEIGHT) * scale < this.root.clientHeight / 2;
    const next = scale < READABLE ? 0.9 : scale;
    if (scale < READABLE || !isInView) this.look(box.x, Math.max(box.y, this.firstMiddle(next)), next);
  }

  /** The box that is nearest to the middle of the stage. */
  centralBox() {
    const { rows } = this.viewer.layout;
    return rows[this.rowAt(this.camera.y)]?.slots.find((slot) => !slot.isLane)?.box;
  }

  /** The last row that starts above `y`. @param {number} y */
  rowAt(y) {
    const { rows } = this.viewer.layout;
    let [low, high] = [0, rows.length];
    while (high - low > 1) {
      const half = (low + high) >> 1;
      [low, high] = rows[half].y <= y ? [half, high] : [low, half];
    }
    return low;
  }

  schedule() {
    if (!this.isPending) requestAnimationFrame(() => this.draw());
    this.isPending = true;
  }

  draw() {
    this.isPending = false;
    const { pen, width, height, color } = freshCanvas("edges");
    const [{ layout, model, selected, found }, { x, y, scale }] = [this.viewer, this.camera];
    const [top, bottom] = [y - height / 2 / scale, y + height / 2 / scale];
    const [first, end] = [this.rowAt(top), this.rowAt(bottom) + 1];
    const boxes = layout.rows
      .slice(first, end)
      .flatMap((row) => row.slots.filter((slot) => !slot.isLane).map((slot) => slot.box));
    const frames = layout.frames.filter((frame) => frame.bottom > top && frame.top < bottom && scale > 0.05);
    const chosen = selected === undefined ? undefined : layout.boxes[selected];
    pen.transform(scale, 0, 0, scale, width / 2 - x * scale, height / 2 - y * scale);

    pen.fillStyle = pen.strokeStyle = color("group");
    for (const frame of frames) {
      pen.beginPath();
      pen.roundRect(frame.left, frame.top, frame.right - frame.left, frame.bottom - frame.top, 10);
      pen.globalAlpha = 0.05;
      pen.fill();
      pen.globalAlpha = 0.45;
      pen.stroke();
    }
    pen.globalAlpha = 1;
    if (scale > 0.05) {
      pen.strokeStyle = pen.fillStyle = color("edge");
      pen.lineWidth = Math.max(1.2, 0.7 / scale);
      drawEdges(pen, layout, first, end);
      for (const box of boxes) drawStubs(pen, box);
      pen.strokeStyle = pen.fillStyle = color("accent");
      pen.lineWidth = Math.max(2, 1.4 / scale);
      if (chosen) drawEdgesOf(pen, layout, chosen);
    }
    if (scale < READABLE) {
      // What matters is drawn last, and never thinner than can be seen.
      const mark = (/** @type {Box} */ box) =>
        box === chosen
          ? "accent"
          : (model.severity(box.nodes) ?? (box.nodes.some((place) => found.has(place)) ? "ink" : ""));
      const paint = (/** @type {Box} */ box, /** @type {string} */ style, /** @type {number} */ least) => {
        const wide = Math.max(box.width, (12 * least) / scale);
        pen.fillStyle = style;
        pen.fillRect(box.x - wide / 2, box.y, wide, Math.max(BOX_HEIGHT, least / scale));
      };
      const colors = new Map(
        ["end", "view", "other", "reduction", "product", "group"].map((kind) => [kind, color(kind)]),
      );
      for (const box of boxes) paint(box, colors.get(kindOf(model, box)) ?? "", 0.6);
      for (const box of boxes.filter(mark)) paint(box, color(mark(box)), 3);
    }
    this.showElements(scale < READABLE ? [] : [...frames, ...boxes], chosen);
  }

  /** @param {(Box | Frame)[]} wanted @param {Box | undefined} chosen */
  showElements(wanted, chosen) {
    const [{ x, y, scale }, kept] = [this.camera, new Set(wanted)];
    for (const [thing, made] of this.shown) {
      if (!kept.has(thing) && this.shown.delete(thing)) made.remove();
    }
    // The title of a wide frame stays in view.
    const leftEdge = x - this.root.clientWidth / 2 / scale;
    for (const thing of wanted) {
      const made =
        this.shown.get(thing) ?? byId("world").appendChild("group" in thing ? this.title(thing) : this.box(thing));
      this.shown.set(thing, made);
      const [left, top] =
        "group" in thing
          ? [Math.max(thing.left, Math.min(leftEdge, thing.right - 300)) + 6, thing.top + 4]
          : [thing.x - thing.width / 2, thing.y];
      const [dx, dy] = [(left - x) * scale + this.root.clientWidth / 2, (top - y) * scale + this.root.clientHeight / 2];
      made.style.transform = `translate(${Math.round(dx)}px, ${Math.round(dy)}px) scale(${scale})`;
      made.classList.toggle("selected", thing === chosen);
      made.classList.toggle("found", "nodes" in thing && thing.nodes.some((place) => this.viewer.found.has(place)));
    }
  }

  /** @param {Box} box */
  box(box) {
    const [{ model }, { member }] = [this.viewer, box];
    const { name, aside, second } = model.caption(member, box.nodes);
    const isNode = typeof member === "number";
    const classes = ["box", isNode ? model.nodes[member].trusted && "trusted" : "group", model.severity(box.nodes)];
    const made = button(
      classes.filter(Boolean).join(" "),
      () => (isNode ? this.viewer.select(member) : this.viewer.toggle(member)),
      element("span", "", element("b", "", name), " ", element("i", "", aside)),
      element("span", "second", second),
    );
    Object.assign(made.style, { width: `${box.width}px`, height: `${BOX_HEIGHT}px` });
    made.title = isNode ? model.nodes[member].call : member.label;
    return tinted(made, kindOf(model, box));
  }

  /** @param {Frame} frame */
  title(frame) {
    const made = button("title", () => this.viewer.toggle(frame.group), `▾ ${frame.group.label}`);
    made.style.maxWidth = `${frame.right - frame.left - 12}px`;
    made.title = frame.group.label;
    return made;
  }
}

/** @param {Model} model @param {Box} box */
function kindOf(model, box) {
  return typeof box.member === "number" ? model.nodes[box.member].kind : "group";
}

/** @param {CanvasRenderingContext2D} pen @param {number[]} from @param {number[]} to */
function curve(pen, [x0, y0], [x1, y1]) {
  pen.moveTo(x0, y0);
  pen.bezierCurveTo(x0, (y0 + y1) / 2, x1, (y0 + y1) / 2, x1, y1);
}

/**
 * The edge from a slot to one in the row below, through the latter if it is a lane.
 * @param {CanvasRenderingContext2D} pen @param {Layout} layout @param {number} row @param {Slot} upper @param {Slot} lower
 */
function drawStep(pen, layout, row, upper, lower) {
  // An edge leaves and enters a box on the side that it is going to or coming from.
  const port = (/** @type {Slot} */ slot, /** @type {number} */ other, /** @type {Slot[]} */ all) => {
    const room = all.length > 1 || Math.abs(other - slot.x) > slot.width ? Math.max(0, slot.width / 2 - 14) : 0;
    return slot.x + Math.max(-room, Math.min(room, (other - slot.x) * 0.45));
  };
  const [x, y] = [port(lower, upper.x, lower.above), layout.rows[row].y];
  curve(pen, [port(upper, lower.x, upper.below), layout.rows[row - 1].y + BOX_HEIGHT], [x, lower.isLane ? y : y - 5]);
  pen.lineTo(x, lower.isLane ? y + BOX_HEIGHT : y);
  if (!lower.isLane) {
    pen.moveTo(x - 3, y - 5);
    pen.lineTo(x, y - 0.5);
    pen.lineTo(x + 3, y - 5);
  }
}

/** @param {CanvasRenderingContext2D} pen @param {Layout} layout @param {number} first @param {number} end */
function drawEdges(pen, layout, first, end) {
  for (let row = Math.max(first, 1); row <= Math.min(end, layout.rows.length - 1); row++) {
    pen.beginPath();
    for (const lower of layout.rows[row].slots) {
      for (const upper of lower.above) drawStep(pen, layout, row, upper, lower);
    }
    pen.stroke();
  }
}

/** @param {CanvasRenderingContext2D} pen @param {Box} box */
function drawStubs(pen, box) {
  const x = box.x + box.width / 2 - 8;
  const stub = (/** @type {number} */ y, /** @type {number} */ length) => {
    pen.fillRect(x - 0.6, y, 1.2, length);
    pen.beginPath();
    pen.arc(x, y + length, 2.4, 0, 2 * Math.PI);
    pen.fill();
  };
  if (box.sources.some((source) => !isDrawn(source, box))) stub(box.y, -8);
  if (box.targets.some((target) => !isDrawn(box, target))) stub(box.y + BOX_HEIGHT, 8);
}

/** @param {CanvasRenderingContext2D} pen @param {Layout} layout @param {Box} box */
function drawEdgesOf(pen, layout, box) {
  pen.beginPath();
  const edges = [...box.sources.map((source) => [source, box]), ...box.targets.map((target) => [box, target])];
  for (const [source, target] of edges) {
    if (!isDrawn(source, target)) {
      const stub = (/** @type {Box} */ end) => end.x + end.width / 2 - 8;
      curve(pen, [stub(source), source.y + BOX_HEIGHT], [stub(target), target.y]);
      continue;
    }
    let lower = layout.rows[target.rank].slots.find((slot) => slot.box === target);
    for (let row = target.rank; lower && row > source.rank; row--) {
      const upper = lower.above.find((slot) => slot.box === source);
      if (upper) drawStep(pen, layout, row, upper, lower);
      lower = upper;
    }
  }
  pen.stroke();
}
