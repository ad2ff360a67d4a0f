// Two graphs side by side: which nodes correspond, and the groups that fold the matched ones away.

/** The colour of each verdict. @type {Record<string, string>} */
const TONES = {
  differs: "error",
  unknown: "warning",
  edge: "warning",
  removed: "error",
  changed: "warning",
  added: "good",
  tested: "good",
  proved: "good",
  same: "good",
};
/** A window stays in one frame if at most this many other nodes come between two of its own. */
const WINDOW_GAP = 6;

class Comparison {
  /** @param {PageData} page @param {number} index */
  constructor(page, index) {
    this.page = page;
    this.index = index;
    this.data = page.comparisons[index];
    /** By side and by the text of a node's address. @type {Map<string, NodeAddress>[]} */
    this.partners = [new Map(), new Map()];
    /** @type {Map<string, WindowData>[]} */
    this.windows = [new Map(), new Map()];
    this.graphs = this.data.graphs.map((graph) => new Set([graph]));
    for (const side of [0, 1]) {
      for (const pair of this.data.pairs) {
        this.partners[side].set(String(pair[side]), pair[1 - side]);
        this.graphs[side].add(pair[side][0]);
      }
      // A call that stands for several may be in several windows, and is drawn in the gravest.
      for (const window of gravestFirst(this.data.windows).reverse()) {
        for (const address of window.nodes[side]) {
          this.windows[side].set(String(address), window);
          this.graphs[side].add(address[0]);
        }
      }
    }
    this.addItems();
  }

  /** An item of a tuple goes with the call that gives it, since a prover has no step for taking it. */
  addItems() {
    const items = this.graphs.map((graphs) =>
      [...graphs].flatMap((graph) => (graph === null ? [] : itemsIn(this.page, graph))),
    );
    const known = items.map((own) => new Map(own.map(({ tuple, index, item }) => [`${tuple} ${index}`, item])));
    for (const side of [0, 1]) {
      for (const { tuple, index, item } of items[side]) {
        if (this.partnerOf(side, item) || this.windowAt(side, item)) continue;
        const [partner, window] = [
          known[1 - side].get(`${this.partnerOf(side, tuple)} ${index}`),
          this.windowAt(side, tuple),
        ];
        if (partner) this.partners[side].set(String(item), partner);
        else if (window) this.windows[side].set(String(item), window);
      }
    }
  }

  /** The side that a graph is on, or -1. @param {number} graph @returns {number} */
  sideOf(graph) {
    const [side, { parent }] = [this.graphs.findIndex((own) => own.has(graph)), this.page.graphs[graph]];
    return side < 0 && parent !== null ? this.sideOf(parent) : side;
  }

  /** @param {number} side @param {NodeAddress} address */
  windowAt(side, address) {
    return this.windows[side].get(String(address));
  }

  /** By side, the nodes of a window that no other one has taken. @param {WindowData} window */
  drawnIn(window) {
    return window.nodes.map((own, side) => own.filter((address) => this.windowAt(side, address) === window));
  }

  /** @param {number} side @param {NodeAddress} address */
  partnerOf(side, address) {
    return this.partners[side].get(String(address));
  }

  /**
   * The node of the other side to show beside this one: where the two part, its partner, the start of its window, or
   * the partner of the last node before it that has one.
   * @param {number} side @param {NodeAddress} address
   */
  beside(side, address) {
    const { parting } = this.data;
    let found = String(parting[side]) === String(address) ? parting[1 - side] : undefined;
    found ??= this.partnerOf(side, address) ?? this.windowAt(side, address)?.nodes[1 - side][0];
    for (let place = address[1] - 1; !found && place >= 0; place--) found = this.partnerOf(side, [address[0], place]);
    return found;
  }

  /** A frame for each window, and one closed group for each stretch between them. @param {number} side @param {number} graph @param {Member[]} members */
  fold(side, graph, members) {
    const windowOf = (/** @type {number} */ place) => this.windowAt(side, [graph, place]);
    /** @param {Member} member @param {string} block @returns {{member: Member, block: string, window?: WindowData}[]} */
    const pieces = (member, block) => {
      if (typeof member === "number") return [{ member, block, window: windowOf(member) }];
      if (!nodesOf(member).some(windowOf)) return [{ member, block }];
      const inner = (/** @type {Member} */ own) => (member.repeat && !block ? /** @type {Group} */ (own).label : block);
      return member.members.flatMap((own) => pieces(own, inner(own)));
    };
    const runs = runsOf(
      members.flatMap((member) => pieces(member, "")),
      (a, b) => a.window === b.window,
    );
    if (!runs.some((run) => run[0].window)) return members;
    const stretches = runs.map((run, index) => {
      const [own, around] = [run.map((piece) => piece.member), runs[index - 1]?.[0].window];
      const isGap = around === runs[index + 1]?.[0].window && own.flatMap(nodesOf).length <= WINDOW_GAP;
      return { ...run[0], own, window: run[0].window ?? (isGap ? around : undefined) };
    });
    const numbers = new Map(this.data.windows.map((window, index) => [window, index + 1]));
    return runsOf(stretches, (a, b) => a.window === b.window).map((run) => {
      const [{ window, block }, own] = [run[0], run.flatMap((stretch) => stretch.own)];
      const nodes = own.flatMap(nodesOf);
      if (window) return { label: `change ${numbers.get(window)}`, detail: block, window, members: nodes };
      const unpaired = nodes.filter((place) => !this.partnerOf(side, [graph, place])).length;
      const detail = unpaired > 0 ? `and ${many(unpaired, "node")} with no partner` : "";
      return nodes.length === 1
        ? nodes[0]
        : { label: `${many(nodes.length - unpaired, "matched node")}`, detail, members: own };
    });
  }
}

/** @param {PageData} page @param {number} graph @returns {{tuple: NodeAddress, index: string, item: NodeAddress}[]} */
function itemsIn(page, graph) {
  return page.graphs[graph].nodes.flatMap(({ operator, operands, call }, place) =>
    operator.endsWith("getitem") && operands.length === 1
      ? [{ tuple: [graph, operands[0]], index: call.replace(/^[^[,]*/, ""), item: [graph, place] }]
      : [],
  );
}

/** @param {string} verdict */
function toneOf(verdict) {
  return TONES[verdict];
}

/** Those with the gravest verdicts first. @template {{verdict: string}} T @param {T[]} judged */
function gravestFirst(judged) {
  const rank = (/** @type {T} */ { verdict }) =>
    ({ differs: 0, unknown: 1, edge: 2, proved: 4, same: 5 })[verdict] ?? 3;
  return judged.toSorted((a, b) => rank(a) - rank(b));
}
