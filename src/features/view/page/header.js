// The menus and buttons above the drawing.

class Header {
  /** @param {Viewer} viewer */
  constructor(viewer) {
    const { page } = viewer;
    this.viewer = viewer;
    this.graphs = /** @type {HTMLSelectElement} */ (byId("graphs"));
    this.folds = /** @type {HTMLSelectElement} */ (byId("folds"));
    const path = pageTitle(page);
    document.title = `${path} · fxi`;
    byId("path").title = path;
    byId("path").append(keepingEnd("span", path));
    for (const comparison of page.comparisons) this.graphs.add(new Option(comparisonTitle(page, comparison)));
    for (const index of page.graphs.keys()) this.graphs.add(new Option(menuEntry(page, index)));
    this.graphs.hidden = this.graphs.length < 2;

    this.graphs.addEventListener("change", () => {
      const graph = this.graphs.selectedIndex - page.comparisons.length;
      if (graph < 0) viewer.compare(this.graphs.selectedIndex);
      else viewer.showAlone(graph);
    });
    this.folds.addEventListener("change", () => viewer.foldBy(this.folds.value));
    byId("open-all").addEventListener("click", () => viewer.openAll(true));
    byId("close-all").addEventListener("click", () => viewer.openAll(false));
  }

  show() {
    const { page, comparison, pane } = this.viewer;
    this.graphs.selectedIndex = comparison?.index ?? page.comparisons.length + pane.model.index;
    this.graphs.title = this.graphs.value.trim();
    this.folds.value = pane.fold;
    for (const option of this.folds.options) {
      const hasGroups = pane.model.graph.folds[option.value].some((member) => typeof member !== "number");
      option.disabled = option.value !== "none" && !hasGroups && !option.selected;
    }
  }
}

/** A subgraph stands below its parent, and further in. @param {PageData} page @param {number} index */
function menuEntry(page, index) {
  const { title, parent, file } = page.graphs[index];
  if (parent === null) return `${page.sides[file]} ${title}`.trim();
  const outer = shortTitle(page, parent);
  return `${"\u00a0\u00a0".repeat(outer.split(" › ").length)}↳ ${title} in ${outer}`;
}
