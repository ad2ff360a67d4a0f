// Which part of a layout a stage shows, and how the pointer moves that.

/** A graph starts whole if it fits at this scale. */
const LEGIBLE = 0.72;

class Camera {
  /** @param {Pane} pane @param {HTMLElement} root */
  constructor(pane, root) {
    this.pane = pane;
    this.root = root;
    /** (x, y) is the point of the layout that is in the middle of the stage. */
    this.x = 0;
    this.y = 0;
    this.scale = 1;
    root.addEventListener("wheel", (event) => this.turn(event), { passive: false });
    this.listenForDrags();
    for (const control of root.querySelectorAll("button")) {
      control.addEventListener("click", () => {
        this.step(control.value);
        root.focus();
      });
    }
  }

  /** @param {WheelEvent} event */
  turn(event) {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 24;
    const { left, top, width, height } = this.root.getBoundingClientRect();
    const [x, y] = [event.clientX - left - width / 2, event.clientY - top - height / 2];
    if (event.ctrlKey || event.metaKey)
      this.zoom(Math.exp(-Math.max(-40, Math.min(40, event.deltaY * unit)) / 150), x, y);
    else this.pan(event.deltaX * unit, event.deltaY * unit);
  }

  listenForDrags() {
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
  }

  /** @param {number} x @param {number} y @param {number} scale */
  look(x, y, scale) {
    const { left, right, height } = this.pane.layout;
    [this.x, this.y, this.scale] = [Math.max(left, Math.min(right, x)), Math.max(0, Math.min(height, y)), scale];
    this.pane.stage.schedule();
    this.pane.viewer.address.noteCameras();
  }

  /** @param {number} dx @param {number} dy */
  pan(dx, dy) {
    this.look(this.x + dx / this.scale, this.y + dy / this.scale, this.scale);
  }

  /** The point at (dx, dy) from the middle stays where it is. @param {number} factor @param {number} dx @param {number} dy */
  zoom(factor, dx, dy) {
    const { x, y, scale } = this;
    const next = Math.max(Math.min(this.fittingScale(), READABLE), Math.min(2.5, scale * factor));
    this.look(x + dx / scale - dx / next, y + dy / scale - dy / next, next);
  }

  /** `+` and `-` zoom, and `0` fits the whole graph. @param {string} key */
  step(key) {
    if (key === "0") this.fit();
    else this.zoom(key === "-" ? 1 / 1.4 : 1.4, 0, 0);
  }

  /** The scale at which the layout is as wide as the stage. */
  widestScale() {
    const { left, right } = this.pane.layout;
    return this.root.clientWidth / (right - left + 40);
  }

  fittingScale() {
    return Math.min(1.1, this.widestScale(), this.root.clientHeight / (this.pane.layout.height + 4));
  }

  fit() {
    const { left, right, height } = this.pane.layout;
    this.look((left + right) / 2, (height - ROW_GAP) / 2, this.fittingScale());
  }

  /** All of a small graph, or the start of a large one. */
  start() {
    const scale = Math.max(LEGIBLE, Math.min(0.85, this.widestScale()));
    if (this.fittingScale() >= LEGIBLE) this.fit();
    else this.look(this.pane.layout.inOrder[0]?.x ?? 0, this.firstMiddle(scale), scale);
  }

  /** Where the middle of the stage is when the graph starts at its top. @param {number} scale */
  firstMiddle(scale) {
    return this.root.clientHeight / 2 / scale - 16;
  }

  /** Brings a box into view, unless it is. One that has just appeared goes to the middle. @param {Box} box */
  reveal(box, isNew = false) {
    const { x, y, scale } = this;
    const next = scale < READABLE ? 0.9 : scale;
    const fitsAcross = (Math.abs(box.x - x) + box.width / 2) * scale < this.root.clientWidth / 2;
    const [down, half] = [(box.y - y) * scale, this.root.clientHeight / 2];
    const fitsDown = !isNew && down > -half && down + BOX_HEIGHT * scale < half;
    const centred = Math.max(box.y, this.firstMiddle(next));
    if (scale < READABLE) this.look(box.x, centred, next);
    else this.look(fitsAcross ? x : box.x, fitsDown ? y : centred, next);
  }

  /** Shows a box at the height at which another camera shows its own. @param {Box} box @param {Camera} other @param {Box} theirs */
  match(box, other, theirs) {
    const fitsAcross = (Math.abs(box.x - this.x) + box.width / 2) * other.scale < this.root.clientWidth / 2;
    this.look(fitsAcross ? this.x : box.x, box.y - (theirs.y - other.y), other.scale);
    // A graph that fits keeps its top in view, and the other moves with it.
    const hidden = (this.y - this.firstMiddle(this.scale)) * this.scale;
    if (hidden > 0 && this.pane.layout.height * this.scale < this.root.clientHeight) {
      for (const camera of [this, other]) camera.pan(0, -hidden);
    }
    this.reveal(box);
  }

  /** A box of the row at the middle of the stage. */
  centralBox() {
    const { layout } = this.pane;
    return layout.rows[rowAt(layout, this.y)]?.slots.find((slot) => !slot.isLane)?.box;
  }
}
