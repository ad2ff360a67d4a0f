// The keys of the drawing, and those that work anywhere. The search field and the timeline have their own.

/** @type {[string, string][]} */
const CONTROLS = [
  ["Click", "selects a node, or opens or closes a group"],
  ["Drag, scroll", "moves the view; with Ctrl, scrolling zooms"],
  ["/", "searches, and Enter goes to each result"],
  ["Escape", "goes to the drawing, and there clears the selection"],
  ["Enter", "selects a box, or opens or closes the selected group"],
  ["Backspace", "closes the group around the selection"],
  ["↑ ↓", "go to an operand and to a reader"],
  ["← →", "go to the other operands or readers"],
  ["Shift and arrows", "move the view, as Page Up, Page Down, Home and End do"],
  ["+ − 0", "zoom in, zoom out and fit"],
  ["n p", "go to the next and the previous change or finding"],
  ["Tab", "leads to the timeline, whose Enter goes to the peak, and on to this panel"],
];
const PAN_STEP = 80;

class Keys {
  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    /** The operands or the readers that the last step up or down chose among. @type {{model: Model, places: number[]} | undefined} */
    this.fork = undefined;
    addEventListener("keydown", (event) => this.press(event));
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const [{ viewer }, { target, key }] = [this, event];
    const pane = target === document.body ? viewer.pane : viewer.panes.find((own) => own.stage.root === target);
    let action = pane && this.actionOf(pane, event);
    if (key === "/" && target !== viewer.search.input) {
      action = () => {
        viewer.search.input.focus();
        viewer.search.input.select();
      };
    }
    if (key === "Escape" && !pane) action = () => viewer.pane.stage.root.focus();
    if (!action || isBrowsers(event)) return;
    event.preventDefault();
    action();
  }

  /** @param {Pane} pane @param {KeyboardEvent} event @returns {(() => void) | undefined} */
  actionOf(pane, { key, shiftKey }) {
    const [{ viewer }, { camera, chosen, tree, layout }] = [this, pane];
    const arrow = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[key];
    if (arrow && (shiftKey || chosen === undefined)) return () => camera.pan(PAN_STEP * arrow[0], PAN_STEP * arrow[1]);
    if (arrow) return () => this.select(pane, this.neighbour(pane, chosen ?? 0, arrow[0], arrow[1]));
    const page = 0.9 * pane.stage.root.clientHeight;
    const central = camera.centralBox();
    const enter = () =>
      chosen === undefined ? this.select(pane, central && memberOf(central)) : viewer.press(pane, chosen);
    const [around] = tree.around(chosen);
    return {
      Escape: () => viewer.select(pane, undefined),
      Enter: enter,
      " ": enter,
      Backspace: () => around && viewer.press(pane, around),
      PageUp: () => camera.pan(0, -page),
      PageDown: () => camera.pan(0, page),
      Home: () => camera.look(layout.inOrder[0].x, camera.firstMiddle(camera.scale), camera.scale),
      End: () =>
        camera.look(
          layout.inOrder[layout.inOrder.length - 1].x,
          layout.height - camera.firstMiddle(camera.scale),
          camera.scale,
        ),
      "+": () => camera.step("+"),
      "=": () => camera.step("+"),
      "-": () => camera.step("-"),
      0: () => camera.step("0"),
      n: () => this.leap(1),
      p: () => this.leap(-1),
    }[key];
  }

  /** @param {Pane} pane @param {Member | undefined} member */
  select(pane, member) {
    if (member !== undefined) this.viewer.select(pane, member);
  }

  /**
   * From a node, up and down follow its edges, and left and right go round the others that could have been followed.
   * Otherwise the arrows go through the boxes in their order.
   * @param {Pane} pane @param {Member} from @param {number} dx @param {number} dy @returns {Member | undefined}
   */
  neighbour(pane, from, dx, dy) {
    const { model, layout, chosenBox } = pane;
    if (typeof from === "number" && dy !== 0) {
      const places = dy > 0 ? model.users[from] : model.nodes[from].operands.toSorted((a, b) => b - a);
      if (places.length > 0) this.fork = { model, places };
      return places[0];
    }
    const others = this.fork?.model === model && typeof from === "number" ? this.fork.places : [];
    const index = others.indexOf(/** @type {number} */ (from));
    if (index >= 0 && others.length > 1) return following(others, index, dx);
    const step = chosenBox || dx + dy < 0 ? dx + dy : 0;
    const next = layout.inOrder[layout.inOrder.indexOf(pane.boxAt(from)) + step];
    return next && memberOf(next);
  }

  /** To the next or the previous change of a comparison, or else finding. @param {number} step */
  leap(step) {
    const { viewer } = this;
    const { pane, comparison, page } = viewer;
    const windows = gravestFirst(
      comparison?.data.windows.filter((own) => comparison.drawnIn(own).flat().length > 0) ?? [],
    );
    if (windows.length > 0) {
      const own = typeof pane.chosen === "number" ? pane.windowAt(pane.chosen) : pane.chosen?.window;
      viewer.visitWindow(following(windows, own ? windows.indexOf(own) : -1, step));
    } else {
      const stops = [...new Map(placedFindings(page).map((address) => [String(address), address])).values()];
      const index = stops.findIndex(([graph, place]) => graph === pane.model.index && place === pane.chosen);
      if (stops.length > 0) viewer.visit(following(stops, index, step));
    }
    viewer.pane.stage.root.focus();
  }
}

/** Whether a key is one of the browser's own, as Alt and Left is for Back. @param {KeyboardEvent} event */
function isBrowsers(event) {
  return event.ctrlKey || event.metaKey || event.altKey;
}
