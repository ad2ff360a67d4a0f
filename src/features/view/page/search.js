// Finds the nodes, in every graph of the page, whose name, operator, type, module or source holds each word of the query.

/** How many results are listed around the selected one, so that its details stay in view. */
const RESULTS_LISTED = 6;

class Search {
  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    this.input = /** @type {HTMLInputElement} */ (byId("search"));
    /** @type {NodeAddress[]} */
    this.results = [];
    /** The places of the results, by graph. @type {Set<number>[]} */
    this.found = [];
    /** What is searched in each node, by graph. @type {string[][]} */
    this.texts = [];
    this.input.addEventListener("input", () => {
      this.run();
      viewer.address.write();
    });
    this.input.addEventListener("keydown", (event) => {
      const step = { Enter: event.shiftKey ? -1 : 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step || this.results.length === 0) return;
      event.preventDefault();
      viewer.visit(following(this.results, this.current(), step));
    });
  }

  get query() {
    return this.input.value.trim();
  }

  /** @param {string} query */
  set(query) {
    this.input.value = query;
  }

  /** The index of the selected result, or -1. */
  current() {
    const { model, chosen } = this.viewer.pane;
    return this.results.findIndex(([graph, place]) => graph === model.index && place === chosen);
  }

  run() {
    const { graphs } = this.viewer.page;
    // Dumps spell an operator with this prefix, and the page without.
    const query = this.query.toLowerCase().replaceAll("torch.ops.", "");
    const words = query.split(/\s+/);
    const matchesIn = (/** @type {GraphData} */ graph, /** @type {number} */ index) => {
      this.texts[index] ??= graph.nodes.map((node) => searchedText(graph, node));
      const matches = (/** @type {number} */ place) =>
        words.every((word) => this.texts[index][place].includes(word)) ||
        (query.includes("(") &&
          query.includes(graph.nodes[place].call.toLowerCase()) &&
          graph.nodes[place].kind !== "end");
      return new Set([...graph.nodes.keys()].filter(matches));
    };
    this.found = query ? graphs.map(matchesIn) : [];
    const ranked = this.found.flatMap((places, graph) =>
      [...places].map((place) => {
        const name = graphs[graph].nodes[place].name.toLowerCase();
        const rank =
          4 * Number(name === query) +
          2 * Number(graph === this.viewer.pane.model.index) +
          Number(name.includes(query));
        return { rank, address: /** @type {NodeAddress} */ ([graph, place]) };
      }),
    );
    this.results = ranked.sort((a, b) => b.rank - a.rank).map(({ address }) => address);
    for (const pane of this.viewer.panes) pane.stage.schedule();
    this.show();
  }

  show(isWhole = false) {
    const [{ viewer, results }, section, current] = [this, byId("results"), this.current()];
    const first = isWhole ? 0 : Math.max(0, Math.min(current - 2, results.length - RESULTS_LISTED));
    const rows = results.slice(first, isWhole ? undefined : first + RESULTS_LISTED).map((address, index) => {
      const row = nodeRow(viewer, address, shapeOf(viewer.page.graphs[address[0]].nodes[address[1]]));
      row.ariaCurrent = String(first + index === current);
      row.addEventListener("click", () => viewer.pane.stage.root.focus());
      return row;
    });
    const count = many(results.length, "result");
    section.hidden = this.query === "";
    section.classList.toggle("chosen", current >= 0 && !isWhole);
    section.replaceChildren(element("h2", "minor", current < 0 ? count : `${current + 1} of ${count}`));
    for (const row of rows) section.append(row);
    if (isWhole) rows[0].focus();
    else if (rows.length < results.length)
      section.append(button("link more", () => this.show(true), `show all ${results.length.toLocaleString("en")}`));
  }
}

/** @param {GraphData} graph @param {NodeData} node */
function searchedText(graph, { name, aliases = [], operator, type, scope, origin }) {
  return [name, shortName(name), ...aliases, operator, type, scope, graph.origins[origin ?? -1]]
    .join(" ")
    .toLowerCase();
}

/** The item after or before the one at `index`, going round. From -1 it is the first or the last. @template T @param {T[]} items @param {number} index @param {number} step */
function following(items, index, step) {
  return /** @type {T} */ (items.at(index < 0 ? Math.min(step, 0) : (index + step) % items.length));
}
