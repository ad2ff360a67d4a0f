// Shows a layout. Edges are drawn on a canvas, and only the boxes in view are elements, so a frame's cost does not
// grow with the graph.

/** Below this scale no text can be read, and boxes are drawn on the canvas too. */
const READABLE = 0.35;

class Stage {
  /** @param {Pane} pane @param {HTMLElement} root */
  constructor(pane, root) {
    this.pane = pane;
    this.root = root;
    this.canvas = /** @type {HTMLCanvasElement} */ (root.querySelector("canvas"));
    this.world = /** @type {HTMLElement} */ (root.querySelector(".world"));
    /** @type {Map<Box | Frame, HTMLElement>} */
    this.shown = new Map();
    this.isPending = false;
    this.canvas.addEventListener("click", (event) => {
      const { y, scale } = pane.camera;
      if (scale >= READABLE) pane.viewer.select(pane, undefined);
      else pane.camera.look(0, y + (event.offsetY - root.clientHeight / 2) / scale, 0.8);
    });
    new ResizeObserver(() => this.schedule()).observe(root);
  }

  schedule() {
    if (!this.isPending) requestAnimationFrame(() => this.draw());
    this.isPending = true;
  }

  draw() {
    this.isPending = false;
    const { pen, width, height, color } = freshCanvas(this.canvas);
    const [{ layout, chosenBox }, { x, y, scale }] = [this.pane, this.pane.camera];
    const [top, bottom] = [y - height / 2 / scale, y + height / 2 / scale];
    const [first, end] = [rowAt(layout, top), rowAt(layout, bottom) + 1];
    const boxes = layout.rows
      .slice(first, end)
      .flatMap((row) => row.slots.filter((slot) => !slot.isLane).map((slot) => slot.box));
    const frames = layout.frames.filter((frame) => frame.bottom > top && frame.top < bottom && scale > 0.05);
    pen.transform(scale, 0, 0, scale, width / 2 - x * scale, height / 2 - y * scale);

    for (const frame of frames) {
      pen.fillStyle = pen.strokeStyle = color(this.tint(frame.group));
      pen.beginPath();
      pen.roundRect(frame.left, frame.top, frame.right - frame.left, frame.bottom - frame.top, 10);
      pen.globalAlpha = 0.05;
      pen.fill();
      pen.globalAlpha = frame.group.window ? 0.9 : 0.45;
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
      if (chosenBox) drawEdgesOf(pen, layout, chosenBox);
    }
    if (scale < READABLE) this.paint(pen, color, boxes);
    this.showElements(scale < READABLE ? [] : [...frames, ...boxes]);
  }

  /** Draws boxes with no text. @param {CanvasRenderingContext2D} pen @param {(name: string) => string} color @param {Box[]} boxes */
  paint(pen, color, boxes) {
    const { model, chosenBox, camera } = this.pane;
    // What matters is drawn last, and never thinner than can be seen.
    const mark = (/** @type {Box} */ box) =>
      box === chosenBox
        ? "accent"
        : (model.severity(box.nodes) ?? this.change(box) ?? (this.isFound(box) ? "ink" : ""));
    /** @type {Record<string, string>} */
    const colors = {};
    const fill = (/** @type {Box} */ box, /** @type {string} */ name, /** @type {number} */ least) => {
      const wide = Math.max(box.width, (12 * least) / camera.scale);
      colors[name] ??= color(name);
      pen.fillStyle = colors[name];
      pen.fillRect(box.x - wide / 2, box.y, wide, Math.max(BOX_HEIGHT, least / camera.scale));
    };
    for (const box of boxes) fill(box, this.tint(box.member), 0.6);
    for (const box of boxes.filter(mark)) fill(box, mark(box), 3);
  }

  /** @param {Member} member */
  tint(member) {
    if (typeof member === "number") return this.pane.model.nodes[member].kind;
    return member.window ? toneOf(member.window.verdict) : "group";
  }

  /** The colour of the window that a node is in. @param {Box} box */
  change({ member }) {
    const window = typeof member === "number" ? this.pane.windowAt(member) : undefined;
    return window && toneOf(window.verdict);
  }

  /** @param {Box} box */
  isFound(box) {
    const found = this.pane.viewer.search.found[this.pane.model.index];
    return found !== undefined && box.nodes.some((place) => found.has(place));
  }

  /** @param {(Box | Frame)[]} wanted */
  showElements(wanted) {
    const [{ x, y, scale }, kept] = [this.pane.camera, new Set(wanted)];
    const { chosen, chosenBox, isActive } = this.pane;
    const { clientWidth, clientHeight } = this.root;
    for (const [thing, made] of this.shown) {
      if (!kept.has(thing) && this.shown.delete(thing)) made.remove();
    }
    // The title of a wide frame stays in view.
    const leftEdge = x - clientWidth / 2 / scale;
    for (const thing of wanted) {
      const isFrame = "group" in thing;
      const made = this.shown.get(thing) ?? this.world.appendChild(isFrame ? this.title(thing) : this.box(thing));
      this.shown.set(thing, made);
      const [left, top] = isFrame
        ? [Math.max(thing.left, Math.min(leftEdge, thing.right - 300)) + 6, thing.top + 4]
        : [thing.x - thing.width / 2, thing.y];
      const [dx, dy] = [(left - x) * scale + clientWidth / 2, (top - y) * scale + clientHeight / 2];
      const isChosen = isFrame ? thing.group === chosen : thing === chosenBox;
      made.style.transform = `translate(${Math.round(dx)}px, ${Math.round(dy)}px) scale(${scale})`;
      made.classList.toggle("selected", isChosen && isActive);
      made.classList.toggle("beside", isChosen && !isActive);
      made.classList.toggle("found", !isFrame && this.isFound(thing));
    }
  }

  /** @param {Box} box */
  box(box) {
    const [{ model }, { member, caption }] = [this.pane, box];
    const isNode = typeof member === "number";
    const change = this.change(box);
    const looks = isNode
      ? [model.nodes[member].trusted && "trusted", change && "changed"]
      : ["group", member.repeat && "stack", member.window && "window"];
    const made = element(
      "div",
      ["box", ...looks, model.severity(box.nodes)].filter(Boolean).join(" "),
      firstLine(isNode ? "" : "▸", caption),
      element("span", "second", caption.second),
    );
    made.addEventListener("click", () => this.pane.viewer.press(this.pane, memberOf(box)));
    Object.assign(made.style, { width: `${box.width}px`, height: `${BOX_HEIGHT}px` });
    made.style.setProperty("--share", `${100 * caption.share}%`);
    made.style.setProperty("--change", `var(--${change})`);
    made.title = isNode
      ? `${model.nodes[member].name} = ${model.nodes[member].call}`
      : `${caption.name}  ${caption.aside}`;
    return tinted(made, this.tint(member));
  }

  /** @param {Frame} frame */
  title({ group, caption, left, right }) {
    const made = element("div", group.window ? "title window" : "title", firstLine("▾", asTitle(caption)));
    made.addEventListener("click", () => this.pane.viewer.press(this.pane, group));
    made.style.maxWidth = `${right - left - 12}px`;
    made.title = `${caption.name}  ${caption.aside}`;
    return tinted(made, this.tint(group));
  }
}

/** @param {string} arrow @param {Caption} caption */
function firstLine(arrow, { name, badge, aside }) {
  const parts = [arrow, keepingEnd("b", name), badge && element("mark", "", badge), aside && element("i", "", aside)];
  return element("span", "first", ...parts.filter(Boolean));
}
