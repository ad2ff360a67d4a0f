// One graph, with what the page needs to look up in it.

class Model {
  /** @param {PageData} page @param {number} index */
  constructor(page, index) {
    this.index = index;
    this.graph = page.graphs[index];
    this.nodes = this.graph.nodes;
    /** @type {number[][]} */
    this.users = this.nodes.map(() => []);
    /** @type {Finding[][]} */
    this.findings = this.nodes.map(() => []);
    /** By the node that makes them. @type {StorageData[][]} */
    this.storages = this.nodes.map(() => []);
    this.nodes.forEach((node, place) => {
      for (const operand of node.operands) this.users[operand].push(place);
    });
    for (const finding of page.findings) {
      if (finding.graph === index && finding.node !== null) this.findings[finding.node].push(finding);
    }
    for (const storage of this.graph.memory?.storages ?? []) this.storages[storage.maker].push(storage);
    this.steps = new Map(this.graph.memory?.calls.map((place, step) => [place, step]));
    this.flops = this.nodes.reduce((sum, node) => sum + (node.flops ?? 0), 0);
  }

  /** @param {number} place */
  isOutput(place) {
    return this.nodes[place].operator === "output";
  }

  /** The nodes with this name, of which there are several if the graph reuses it. @param {string} name */
  named(name) {
    return [...this.nodes.keys()].filter(
      (at) => this.nodes[at].name === name || this.nodes[at].aliases?.includes(name),
    );
  }

  /** The gravest finding on any of these nodes. @param {number[]} places */
  severity(places) {
    const has = (/** @type {string} */ severity) =>
      places.some((place) => this.findings[place].some((finding) => finding.severity === severity));
    return ["error", "warning"].find(has);
  }

  /** The subgraphs that a node names or runs. @param {number} place */
  subgraphsOf(place) {
    const read = this.nodes[place].operands.filter((operand) => this.nodes[operand].kind === "end");
    return [place, ...read].flatMap((own) => this.nodes[own].subgraph ?? []);
  }

  /** The calls that run a subgraph, or else the nodes that name it. @param {number} subgraph */
  callersOf(subgraph) {
    const all = [...this.nodes.keys()].filter((place) => this.subgraphsOf(place).includes(subgraph));
    const calls = all.filter((place) => this.nodes[place].kind !== "end");
    return calls.length > 0 ? calls : all;
  }

  /**
   * The FLOPs of some nodes, the bytes of the inputs among them, and the most bytes that the others hold at once.
   * @param {number[]} places
   */
  costOf(places) {
    const cost = { flops: 0, isPartial: false, inputs: 0, peak: 0 };
    /** @type {[step: number, bytes: number][]} */
    const changes = [];
    for (const place of places) {
      const { flops, formula, uncounted, kind } = this.nodes[place];
      cost.flops += flops ?? 0;
      cost.isPartial ||= Boolean(formula || uncounted);
      for (const { bytes, first, last } of this.storages[place]) {
        if (kind === "end") cost.inputs += bytes;
        else changes.push([first, bytes], [last + 1, -bytes]);
      }
    }
    let level = 0;
    for (const [, bytes] of changes.sort((a, b) => a[0] - b[0] || a[1] - b[1])) {
      level += bytes;
      cost.peak = Math.max(cost.peak, level);
    }
    return cost;
  }

  /** The last of some nodes that a call elsewhere reads, or else the last. @param {number[]} places */
  resultOf(places) {
    const own = new Set(places);
    const leaves = (/** @type {number} */ place) =>
      this.users[place].some((user) => !own.has(user) && !this.isOutput(user));
    return places.findLast(leaves) ?? places[places.length - 1];
  }
}
