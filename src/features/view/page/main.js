// The page's state: which graph is shown, how it is folded, and what is selected.

/** A graph of at most this many nodes starts with its groups open. */
const SMALL_GRAPH = 60;

class Viewer {
  /** @param {PageData} page */
  constructor(page) {
    this.page = page;
    this.model = new Model(page, 0);
    this.fold = "none";
    /** @type {Set<Group>} */
    this.open = new Set();
    this.layout = layOut(this.model, [], this.open);
    /** @type {number | undefined} */
    this.selected = undefined;
    /** @type {Set<number>} */
    this.found = new Set();
    this.stage = new Stage(this);
    this.timeline = new Timeline(this);
    this.search = new Search(this);
    this.choice = /** @type {HTMLSelectElement} */ (byId("graphs"));

    document.title = `${page.path} · fxi`;
    byId("path").textContent = byId("path").title = page.path;
    for (const graph of page.graphs) this.choice.add(new Option(graph.title));
    this.choice.hidden = page.graphs.length < 2;
    showFindings(this);
    this.listen();
    this.follow();
  }

  get members() {
    return this.model.graph.folds[this.fold];
  }

  listen() {
    this.choice.addEventListener("change", () => this.show(this.choice.selectedIndex));
    for (const choice of byId("folds").querySelectorAll("button")) {
      choice.addEventListener("click", () => this.keepingPlace(() => this.foldBy(choice.value)));
    }
    const openOnly = (/** @type {Group[]} */ groups) =>
      this.keepingPlace(() => {
        this.open = new Set(groups);
      });
    byId("open-all").addEventListener("click", () => openOnly(groupsIn(this.members)));
    byId("close-all").addEventListener("click", () => openOnly([]));
    addEventListener("keydown", (event) => this.press(event));
    addEventListener("hashchange", () => this.follow());
    addEventListener("resize", () => this.refresh());
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.refresh());
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (event.key === "Escape") this.select(undefined);
    if ([this.search.input, this.choice].some((field) => field === event.target) || event.ctrlKey || event.metaKey)
      return;
    const { selected, model, stage } = this;
    const follow = (/** @type {number[]} */ places) => this.select(places[0] ?? selected);
    const action = {
      "/": () => this.search.input.select(),
      ArrowUp: () =>
        selected === undefined ? stage.pan(0, -80) : follow([...model.nodes[selected].operands].sort((a, b) => b - a)),
      ArrowDown: () => (selected === undefined ? stage.pan(0, 80) : follow(model.users[selected])),
      PageUp: () => stage.pan(0, -0.9 * stage.root.clientHeight),
      PageDown: () => stage.pan(0, 0.9 * stage.root.clientHeight),
    }[event.key];
    if (action) event.preventDefault();
    action?.();
  }

  /** Shows what the address names: `#node=mm`, or `#graph=2&node=mm`. Failing that, the first error. */
  follow() {
    const asked = new URLSearchParams(location.hash.slice(1));
    const error = location.hash
      ? undefined
      : this.page.findings.find((it) => it.severity === "error" && it.node !== null);
    const index = error?.graph ?? Number(asked.get("graph") ?? 1) - 1;
    this.show(index in this.page.graphs ? index : 0);
    const place = error?.node ?? this.model.nodes.findIndex((node) => node.name === asked.get("node"));
    if (place >= 0) this.select(place);
  }

  /** @param {number} index */
  show(index) {
    this.model = new Model(this.page, index);
    this.choice.selectedIndex = index;
    this.selected = undefined;
    this.foldBy(this.model.graph.fold);
    this.layout = layOut(this.model, this.members, this.open);
    this.search.run();
    this.refresh();
    this.stage.start();
  }

  /** @param {string} fold */
  foldBy(fold) {
    this.fold = fold;
    this.open = new Set(this.model.nodes.length <= SMALL_GRAPH ? groupsIn(this.members) : []);
    // A group that holds most of the graph says nothing while it is closed.
    for (const group of groupsIn(this.members))
      if (nodesOf(group).length > this.model.nodes.length / 2) this.open.add(group);
    this.uncover(this.selected);
    for (const choice of byId("folds").querySelectorAll("button")) {
      choice.ariaPressed = String(choice.value === fold);
      choice.disabled = choice.value !== "none" && groupsIn(this.model.graph.folds[choice.value]).length === 0;
    }
  }

  /** Opens the groups around a node. @param {number | undefined} place */
  uncover(place) {
    for (const group of groupsIn(this.members)) if (nodesOf(group).includes(place ?? -1)) this.open.add(group);
  }

  /** @param {Group} group */
  toggle(group) {
    this.keepingPlace(() => this.open.delete(group) || this.open.add(group), nodesOf(group)[0]);
  }

  /** Lays the graph out again after a change, with one node at the same height on the screen. @param {() => void} change */
  keepingPlace(change, anchor = this.stage.centralBox()?.nodes[0] ?? 0) {
    const before = this.layout.boxes[anchor];
    change();
    this.layout = layOut(this.model, this.members, this.open);
    const { x, y, scale } = this.stage.camera;
    this.stage.look(x, before ? y + this.layout.boxes[anchor].y - before.y : y, scale);
  }

  /** @param {number | undefined} place */
  select(place) {
    this.selected = place;
    if (place !== undefined) {
      if (this.layout.boxes[place].member !== place) this.keepingPlace(() => this.uncover(place));
      this.stage.reveal(this.layout.boxes[place]);
    }
    const address = new URLSearchParams({ graph: String(this.model.index + 1) });
    if (place !== undefined) address.set("node", this.model.nodes[place].name);
    history.replaceState(null, "", `#${address}`);
    this.search.show();
    this.refresh();
    byId("details").parentElement?.scrollTo(0, 0);
  }

  refresh() {
    showDetails(this);
    this.timeline.draw();
    this.stage.schedule();
  }
}

new Viewer(JSON.parse(byId("data").textContent ?? ""));
