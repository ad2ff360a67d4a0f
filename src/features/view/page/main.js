// The page's state: which graph or comparison is shown, how it is folded, and what is selected.
// Every change ends in `select`, which renews the page and its address.

class Viewer {
  /** @param {PageData} page */
  constructor(page) {
    this.page = page;
    /** @type {Model[]} */
    this.models = [];
    /** @type {Comparison | undefined} */
    this.comparison = undefined;
    /** The reader's choice. Until there is one, each graph has the fold that suits it. @type {string | undefined} */
    this.fold = undefined;
    this.sides = [new Pane(this, 0), new Pane(this, 1)];
    /** The pane that the selection, the panel and the timeline are about. */
    this.pane = this.sides[0];
    this.address = new Address(this);
    this.header = new Header(this);
    this.timeline = new Timeline(this);
    this.search = new Search(this);
    this.keys = new Keys(this);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.redraw());
    showFindings(this);
    this.address.follow();
  }

  /** Those that are shown. */
  get panes() {
    return this.sides.filter((pane) => !pane.root.hidden);
  }

  /** @param {number} graph */
  model(graph) {
    this.models[graph] ??= new Model(this.page, graph);
    return this.models[graph];
  }

  /** Opens at the gravest comparison, or else at the first error or warning. */
  begin() {
    const [[gravest], [finding]] = [gravestFirst(this.page.comparisons), placedFindings(this.page)];
    this.fold = undefined;
    if (gravest) return this.compare(this.page.comparisons.indexOf(gravest));
    this.show(undefined, [finding?.[0]]);
    this.select(this.pane, finding?.[1]);
  }

  /** Sets the panes up for a comparison or for one graph. @param {number | undefined} comparison @param {(number | undefined)[]} graphs */
  show(comparison, graphs) {
    this.comparison = comparison === undefined ? undefined : new Comparison(this.page, comparison);
    const usual = this.comparison?.data.graphs ?? [0, null];
    for (const pane of this.sides) pane.root.hidden = usual[pane.side] === null;
    for (const pane of this.panes) pane.model = this.model(graphs[pane.side] ?? usual[pane.side] ?? 0);
    this.pane = this.panes[0];
    // The timeline and the verdict take their room before the graphs are fitted to what is left.
    this.pane.chosen = undefined;
    this.timeline.draw();
    showChanges(this);
    for (const pane of this.panes) pane.show(pane.model.index);
  }

  /** @param {number} graph */
  showAlone(graph) {
    this.show(undefined, [graph]);
    this.select(this.pane, undefined);
  }

  /** Shows a comparison where its graphs part. @param {number} index */
  compare(index) {
    const { parting, windows } = this.page.comparisons[index];
    const [side, [gravest]] = [parting.findLastIndex(Boolean), gravestFirst(windows)];
    this.show(index, []);
    if (side >= 0) this.visit(parting[side] ?? [0], side);
    else if (gravest) this.visitWindow(gravest);
    else this.select(this.pane, undefined);
  }

  /** Goes to a node or a graph, and leaves the comparison if that has no part in it. @param {[number, number?]} address */
  visit([graph, place], side = this.comparison?.sideOf(graph) ?? 0) {
    if (side < 0) this.show(undefined, [graph]);
    const pane = this.sides[Math.max(side, 0)];
    if (pane.model.index !== graph) pane.show(graph);
    this.select(pane, place);
  }

  /** @param {WindowData} window */
  visitWindow(window) {
    const drawn = this.comparison?.drawnIn(window) ?? [];
    const nodes = drawn.flat().length > 0 ? drawn : window.nodes;
    const side = nodes.findLastIndex((own) => own.length > 0);
    if (side >= 0) this.visit(nodes[side][0], side);
  }

  /** @param {string} fold */
  foldBy(fold) {
    this.fold = fold;
    for (const pane of this.panes) {
      pane.regroup();
      pane.layOutAgain();
      if (pane.chosen === undefined) pane.camera.start();
    }
    this.select(this.pane, this.pane.chosen);
  }

  /** @param {boolean} isOpen */
  openAll(isOpen) {
    for (const pane of this.panes) {
      pane.tree.open = new Set(isOpen ? pane.tree.groups : []);
      pane.layOutAgain();
      if (!isOpen) pane.camera.start();
    }
    this.select(this.pane, isOpen ? this.pane.chosen : undefined);
  }

  /** What a click does: it selects, and a group also opens or closes. @param {Pane} pane @param {Member} member */
  press(pane, member) {
    const chosen = typeof member === "number" ? member : pane.tree.toggle(member);
    if (typeof member !== "number") pane.layOutAgain(firstNodeOf(member));
    this.select(pane, chosen);
  }

  /** @param {Pane} pane @param {Member | undefined} member */
  select(pane, member) {
    const hadFocus = byId("panel").contains(document.activeElement);
    this.pane = pane;
    pane.choose(member);
    for (const other of this.panes) if (other !== pane) this.showBeside(other);
    this.header.show();
    this.search.show();
    showDetails(this);
    this.redraw();
    byId("panel").scrollTo(0, 0);
    // The link that was followed may be gone.
    if (hadFocus && !byId("panel").contains(document.activeElement)) byId("panel").focus();
    const spoken = member === undefined ? undefined : captionOf(pane.model, member);
    byId("spoken").textContent = spoken ? `${spoken.name} ${spoken.badge} ${spoken.aside}, ${spoken.second}` : "";
    this.address.write();
  }

  /** Shows what corresponds to the selected node in the other pane, at the same height. @param {Pane} other */
  showBeside(other) {
    const { side, model, chosen, chosenBox, camera } = this.pane;
    const beside = typeof chosen === "number" ? this.comparison?.beside(side, [model.index, chosen]) : undefined;
    if (beside && beside[0] !== other.model.index) other.show(beside[0]);
    other.choose(beside?.[1]);
    if (other.chosenBox && chosenBox) other.camera.match(other.chosenBox, camera, chosenBox);
  }

  redraw() {
    this.timeline.draw();
    for (const pane of this.panes) pane.stage.schedule();
  }
}

new Viewer(JSON.parse(byId("data").textContent ?? ""));
