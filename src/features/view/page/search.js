// Finds the nodes whose name, operator, type, scope or source holds every word of the query.

class Search {
  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    this.input = /** @type {HTMLInputElement} */ (byId("search"));
    /** @type {number[]} */
    this.results = [];
    this.input.addEventListener("input", () => this.run());
    this.input.addEventListener("keydown", (event) => {
      const step = { Enter: event.shiftKey ? -1 : 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step || this.results.length === 0) return;
      event.preventDefault();
      const current = this.results.indexOf(viewer.selected ?? -1);
      viewer.select(this.results.at(current < 0 ? Math.min(step, 0) : (current + step) % this.results.length));
    });
  }

  run() {
    const { nodes, graph } = this.viewer.model;
    const query = this.input.value.trim().toLowerCase();
    const words = query.split(/\s+/);
    const matches = (/** @type {number} */ place) => {
      const { name, operator, type, scope, origin } = nodes[place];
      const text = [name, operator, type, scope, graph.origins[origin ?? -1]].join(" ").toLowerCase();
      return words.every((word) => text.includes(word));
    };
    const closeness = (/** @type {number} */ place) => {
      const name = nodes[place].name.toLowerCase();
      return Number(name === query) + Number(name.includes(query));
    };
    this.results = query ? [...nodes.keys()].filter(matches).sort((a, b) => closeness(b) - closeness(a)) : [];
    this.viewer.found = new Set(this.results);
    this.viewer.stage.schedule();
    this.show();
  }

  /** A few results around the selected one, so that its details stay in view. */
  show() {
    const [{ model, selected }, panel] = [this.viewer, byId("results")];
    const current = this.results.indexOf(selected ?? -1);
    const first = Math.max(0, Math.min(current - 3, this.results.length - 7));
    const rows = this.results.slice(first, first + (current < 0 ? 14 : 7)).map((place) => {
      const row = nodeRow(this.viewer, place, model.nodes[place].type);
      row.ariaCurrent = String(place === selected);
      return row;
    });
    const count = many(this.results.length, "result");
    panel.hidden = this.input.value.trim() === "";
    panel.replaceChildren(element("h3", "", current < 0 ? count : `${current + 1} of ${count}`), ...rows);
  }
}
