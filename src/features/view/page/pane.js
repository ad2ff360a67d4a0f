// One graph on the page, with its groups, its layout and what is chosen in it. A comparison has two of these.

class Pane {
  /** @param {Viewer} viewer @param {number} side */
  constructor(viewer, side) {
    const template = /** @type {HTMLTemplateElement} */ (byId("pane"));
    this.root = /** @type {HTMLElement} */ (template.content.children[0].cloneNode(true));
    this.viewer = viewer;
    this.side = side;
    this.model = viewer.model(0);
    this.fold = "none";
    this.tree = new Tree([]);
    this.layout = layOut(this.model, this.tree);
    /** What is selected, or in the other pane what corresponds to that. @type {Member | undefined} */
    this.chosen = undefined;
    const stage = /** @type {HTMLElement} */ (this.root.querySelector(".stage"));
    this.stage = new Stage(this, stage);
    this.camera = new Camera(this, stage);
    byId("panes").append(this.root);
  }

  get isActive() {
    return this.viewer.pane === this;
  }

  /** The box of what is chosen, unless that is an open group. */
  get chosenBox() {
    const { chosen } = this;
    if (chosen === undefined || (typeof chosen !== "number" && this.tree.open.has(chosen))) return undefined;
    return this.boxAt(chosen);
  }

  /** The box that holds a member, or its first node. @param {Member} member */
  boxAt(member) {
    return this.layout.boxes[firstNodeOf(member)];
  }

  /** @param {number} place */
  windowAt(place) {
    return this.viewer.comparison?.windowAt(this.side, [this.model.index, place]);
  }

  /** Starts on a graph, with the usual groups open. @param {number} graph */
  show(graph) {
    const { page, comparison } = this.viewer;
    this.model = this.viewer.model(graph);
    this.chosen = undefined;
    this.regroup();
    this.layout = layOut(this.model, this.tree);
    const heading = /** @type {HTMLElement} */ (this.root.querySelector(".heading"));
    heading.hidden = !comparison;
    heading.title = fullTitle(page, graph);
    // The stages of one log differ at their starts.
    const isStage = !hasManyPaths(page) && this.model.graph.parent === null;
    const name = isStage ? element("span", "keeps-start", heading.title) : keepingEnd("span", heading.title);
    heading.replaceChildren(element("b", "", "AB"[this.side]), name);
    this.stage.root.ariaLabel = heading.title;
    this.camera.start();
  }

  regroup() {
    const { graph, index } = this.model;
    this.fold = this.viewer.fold ?? graph.fold;
    const members = graph.folds[this.fold];
    this.tree = new Tree(this.viewer.comparison?.fold(this.side, index, members) ?? members);
    if (typeof this.chosen !== "number") this.chosen = undefined;
    this.tree.uncover(this.chosen);
  }

  /** Lays the graph out again after a change, with one node at the same height on the screen. */
  layOutAgain(anchor = this.camera.centralBox()?.nodes[0] ?? 0) {
    const before = this.layout.boxes[anchor];
    this.layout = layOut(this.model, this.tree);
    const { x, y, scale } = this.camera;
    this.camera.look(x, before ? y + this.layout.boxes[anchor].y - before.y : y, scale);
  }

  /** Chooses a member, opens the groups around it and brings it into view. @param {Member | undefined} member */
  choose(member) {
    this.chosen = member;
    this.stage.schedule();
    if (member === undefined) return;
    const wasHidden = this.tree.uncover(member);
    if (wasHidden) this.layOutAgain();
    this.camera.reveal(this.boxAt(member), wasHidden);
  }
}
