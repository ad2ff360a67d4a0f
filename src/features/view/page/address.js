// Keeps the page's state in its address, as in `#graph=2&node=mm`, so that reloading, links and Back all work.
// A change of place adds to the history. A change of what is open or searched for does not.

const PLACE = ["compare", "graph", "graph2", "side", "fold", "node", "nth", "group"];

class Address {
  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    /** Browsers refuse many writes in a row, so none is made while a key is held or the address is being read. */
    this.isPaused = false;
    /** @type {ReturnType<typeof setTimeout> | undefined} */
    this.timer = undefined;
    addEventListener("popstate", () => this.follow());
    const hold = (/** @type {KeyboardEvent} */ event) => {
      const wasPaused = this.isPaused;
      this.isPaused = event.repeat;
      if (wasPaused) this.write();
    };
    addEventListener("keydown", hold, { capture: true });
    addEventListener("keyup", hold, { capture: true });
  }

  /** The address of what is shown. */
  current() {
    const { comparison, panes, pane, fold, search } = this.viewer;
    const address = new URLSearchParams(comparison ? { compare: String(comparison.index + 1) } : {});
    const set = (/** @type {string} */ key, /** @type {number} */ index) => address.set(key, String(index + 1));
    for (const own of panes) set(keyOf("graph", own), own.model.index);
    if (fold) address.set("fold", fold);
    if (pane.side > 0) set("side", pane.side);
    if (typeof pane.chosen === "number") {
      const { name } = pane.model.nodes[pane.chosen];
      const nth = pane.model.named(name).indexOf(pane.chosen);
      address.set("node", name);
      if (nth > 0) set("nth", nth);
    } else if (pane.chosen) set("group", pane.tree.groups.indexOf(pane.chosen));
    for (const own of panes) {
      const { tree } = own;
      const implied = new Set([...tree.usual, ...tree.around(own.chosen)]);
      if (implied.size === tree.open.size && [...implied].every((group) => tree.open.has(group))) continue;
      address.set(
        keyOf("open", own),
        rangesText([...tree.groups.keys()].filter((at) => tree.open.has(tree.groups[at]))),
      );
    }
    if (search.query) address.set("search", search.query);
    return address;
  }

  write() {
    if (this.isPaused) return;
    const [before, after] = [new URLSearchParams(location.hash.slice(1)), this.current()];
    const hasMoved = PLACE.some((key) => before.get(key) !== after.get(key));
    history[hasMoved ? "pushState" : "replaceState"](this.cameras(), "", `#${after}`);
    byId("notice").textContent = "";
  }

  cameras() {
    return this.viewer.panes.map(({ camera }) => [camera.x, camera.y, camera.scale]);
  }

  /** Where one was looking is kept in the history, and not in the address, since it depends on the window. */
  noteCameras() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => history.replaceState(this.cameras(), ""), 200);
  }

  /** Shows what the address names, and says what of it this page does not have. */
  follow() {
    const [asked, cameras] = [new URLSearchParams(location.hash.slice(1)), history.state];
    this.isPaused = true;
    this.viewer.search.set(asked.get("search") ?? "");
    const isBare = !PLACE.some((key) => asked.has(key));
    const missing = isBare ? [] : this.restore(asked);
    if (isBare) this.viewer.begin();
    this.viewer.search.run();
    this.viewer.panes.forEach(({ camera }, index) => {
      if (cameras?.[index]) camera.look(cameras[index][0], cameras[index][1], cameras[index][2]);
    });
    this.isPaused = false;
    byId("notice").textContent = missing.map((what) => `The address names ${what}.`).join(" ");
    if (missing.length === 0) history.replaceState(this.cameras(), "", `#${this.current()}`);
  }

  /** Gives what could not be found. @param {URLSearchParams} asked */
  restore(asked) {
    const [{ viewer }, { page }] = [this, this.viewer];
    /** @type {string[]} */
    const missing = [];
    const index = (/** @type {string} */ key, /** @type {string} */ noun, /** @type {unknown[]} */ all) => {
      const at = Number(asked.get(key)) - 1;
      if (asked.has(key) && !(at in all)) missing.push(`${noun} ${asked.get(key)}, which this page does not have`);
      return at in all ? at : undefined;
    };
    const fold = asked.get("fold") ?? undefined;
    viewer.fold = fold && Object.hasOwn(page.graphs[0].folds, fold) ? fold : undefined;
    if (fold !== viewer.fold) missing.push(`the fold "${fold}", which this page does not have`);
    viewer.show(index("compare", "comparison", page.comparisons), [
      index("graph", "graph", page.graphs),
      index("graph2", "graph", page.graphs),
    ]);

    const pane = viewer.panes.find((own) => own.side === Number(asked.get("side")) - 1) ?? viewer.pane;
    const [name, nth] = [asked.get("node"), asked.get("nth")];
    const node = name === null ? undefined : pane.model.named(name)[Number(nth ?? 1) - 1];
    if (name !== null && node === undefined)
      missing.push(`the node "${name}"${nth ? ` number ${nth}` : ""}, which this graph does not have`);
    const group = pane.tree.groups[index("group", "group", pane.tree.groups) ?? -1];
    for (const own of viewer.panes) {
      const [{ tree }, open] = [own, asked.get(keyOf("open", own))];
      if (open === null) continue;
      tree.open = new Set(rangesIn(open).flatMap(([first, last]) => tree.groups.slice(first, last + 1)));
      own.layOutAgain();
      own.camera.start();
    }
    viewer.select(pane, node ?? group);
    return missing;
  }
}

/** The second side of a comparison has keys of its own. @param {string} key @param {Pane} pane */
function keyOf(key, pane) {
  return pane.side > 0 ? `${key}2` : key;
}

/** `1-4.7` for the indices 0 to 3 and 6. @param {number[]} indices */
function rangesText(indices) {
  const runs = runsOf(indices, (a, b) => a + 1 === b);
  return runs.map((run) => (run.length > 1 ? `${run[0] + 1}-${run[0] + run.length}` : run[0] + 1)).join(".");
}

/** The first and the last index of each range. @param {string} text */
function rangesIn(text) {
  return [...text.matchAll(/([1-9]\d*)(?:-(\d+))?/g)].map(([, first, last]) => [
    Number(first) - 1,
    Number(last ?? first) - 1,
  ]);
}
