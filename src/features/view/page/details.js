// What the panel says of the selected node, of the selected group, or else of the whole graph.

/** How many rows a ranking shows at first. */
const RANKED = 5;

/** @param {Viewer} viewer */
function showDetails(viewer) {
  const { chosen } = viewer.pane;
  const about = () => {
    if (chosen === undefined) return aboutGraph(viewer);
    return typeof chosen === "number" ? aboutNode(viewer, chosen) : aboutGroup(viewer, chosen);
  };
  byId("details").replaceChildren(...about());
}

/** @param {Viewer} viewer */
function aboutGraph(viewer) {
  const [{ page }, { graph, nodes, index }] = [viewer, viewer.pane.model];
  const keys = {
    end: "input or result",
    product: "product",
    reduction: "reduction",
    view: "view",
    other: "other call",
  };
  const inner = [...page.graphs.keys()].filter((other) => page.graphs[other].parent === index);
  const [own, all] = [nodes.length, sizeOf(page, index)].map((count) => count.toLocaleString("en"));
  return [
    element("h2", "", page.graphs.length > 1 ? graph.title : graph.title.replace(/^#1 /, "")),
    facts([
      ["Nodes", own === all ? own : `${all}, of which ${own} are in no subgraph`],
      ["FLOPs", graph.flops],
      ["Peak memory", graph.peak],
      ["Regions", graph.regions.length.toLocaleString("en")],
    ]),
    ...callers(viewer),
    ...subgraphList(viewer, inner),
    ...largestLive(viewer, "Largest at the peak", graph.memory ? viewer.timeline.peak : undefined),
    ...mostFlops(viewer, [...nodes.keys()]),
    element("p", "legend", ...Object.entries(keys).map(([kind, name]) => tinted(element("span", "key", name), kind))),
    element("details", "", element("summary", "", "Mouse and keys"), facts(CONTROLS)),
  ];
}

/** The nodes of a graph and of its subgraphs. @param {PageData} page @param {number} index @returns {number} */
function sizeOf({ graphs }, index) {
  let size = graphs[index].nodes.length;
  // A graph's subgraphs follow it at once.
  for (let at = index + 1; (graphs[at]?.parent ?? -1) >= index; at++) size += graphs[at].nodes.length;
  return size;
}

/** @param {Viewer} viewer @param {Group} group */
function aboutGroup(viewer, group) {
  const { model } = viewer.pane;
  const [places, rounds] = [nodesOf(group), group.repeat ? group.members.length : 0];
  const [cost, { name, badge, share }] = [model.costOf(places), captionOf(model, group)];
  const flops = groupFlops(cost);
  const likeness = `${rounds} blocks with the same products, ${group.repeat === "same" ? "at the same sizes" : "at sizes that differ"}`;
  const inputs = places.filter((place) => model.nodes[place].kind === "end");
  return [
    element("h2", "", `${name} ${badge}`),
    ...(group.detail ? [element("pre", "", group.detail)] : []),
    ...windowCard(viewer, group.window),
    facts([
      ["Holds", rounds > 0 && likeness],
      ["Nodes", places.length.toLocaleString("en")],
      [
        "FLOPs",
        flops &&
          `${flops.replace(/ ?FLOPs ?/, "")}${cost.isPartial ? "" : `, ${Math.round(100 * share)}% of the graph's`}`,
      ],
      ["Inputs", cost.inputs > 0 && bytesText(cost.inputs)],
      ["Peak", cost.peak > 0 && `${bytesText(cost.peak)} of what its calls make`],
      ["Result", model.nodes[model.resultOf(places)].type],
    ]),
    ...mostFlops(viewer, places),
    ...nodeList(viewer, "Weights and other inputs", inputs),
  ];
}

/** @param {Viewer} viewer @param {number} place */
function aboutNode(viewer, place) {
  const { model, side } = viewer.pane;
  const [node, { graph }] = [model.nodes[place], model];
  const owner = node.owner ?? place;
  const sharing = [...model.nodes.keys()].filter(
    (other) => other !== place && (model.nodes[other].owner ?? other) === owner,
  );
  const origin =
    node.origin === undefined ? [] : graph.origins[node.origin].replace(/^traced from /, "").split(/: (.*)/, 2);
  const partner = viewer.comparison?.partnerOf(side, [model.index, place]);
  const partnerRow = (/** @type {NodeAddress} */ at) => nodeRow(viewer, at, viewer.model(at[0]).nodes[at[1]].type);
  return [
    element("h2", "", node.name),
    ...model.findings[place].map(({ severity, code, message }) => card(severity, code, "", [message])),
    ...windowCard(viewer, viewer.pane.windowAt(place)),
    element("pre", "", node.type ? `${node.type}\n= ${node.call}` : node.call),
    facts([
      ["Type", node.trusted && "not inferred, only trusted"],
      ["Size", node.size],
      ["FLOPs", nodeFlops(node).replace(/ ?FLOPs/, "")],
      ["Line", String(node.line)],
      ["Also called", node.aliases?.join(", ")],
      ["Module", node.scope],
      ["Region", node.region !== undefined && graph.regions[node.region].replace("region ", "")],
      ["Source", origin[0]],
    ]),
    ...model.findings[place].filter(({ help }) => help).map(({ help }) => element("p", "quiet", `Help: ${help}`)),
    ...origin.slice(1).map((code) => element("pre", "", code)),
    ...list("Counterpart", partner ? [partner] : [], partnerRow),
    ...subgraphList(viewer, model.subgraphsOf(place)),
    ...nodeList(viewer, "Reads", node.operands),
    ...nodeList(viewer, "Read by", model.users[place]),
    ...nodeList(viewer, "Shares its storage with", sharing),
    ...callers(viewer),
    ...largestLive(viewer, "Largest live here", model.steps.get(place)),
  ];
}

/** @param {NodeData} node */
function nodeFlops({ flops, formula, uncounted }) {
  if (uncounted && !formula) return groupFlops({ flops: flops ?? 0, isPartial: true }) || "";
  return formula ?? (flops ? flopsText(flops) : "");
}

/** @param {Viewer} viewer @param {string} heading @param {number[]} places */
function nodeList(viewer, heading, places) {
  const { index, nodes } = viewer.pane.model;
  return list(heading, places, (place) => nodeRow(viewer, [index, place], nodes[place].type));
}

/** @param {Viewer} viewer @param {number[]} graphs */
function subgraphList(viewer, graphs) {
  return list("Subgraphs", graphs, (at) => button("link row", () => viewer.visit([at]), viewer.page.graphs[at].title));
}

/** Where a subgraph is called. @param {Viewer} viewer */
function callers(viewer) {
  const { graph, index } = viewer.pane.model;
  if (graph.parent === null) return [];
  const outer = viewer.model(graph.parent);
  const places = outer.callersOf(index);
  if (places.length > 0) return list("Called by", places, (place) => nodeRow(viewer, [outer.index, place], ""));
  return list("Nested in", [outer], () => button("link row", () => viewer.visit([outer.index]), outer.graph.title));
}

/** A formula may come to any number, so it ranks first. @param {Viewer} viewer @param {number[]} places */
function mostFlops(viewer, places) {
  const { index, nodes } = viewer.pane.model;
  const weight = (/** @type {number} */ place) => (nodes[place].formula ? Number.MAX_VALUE : (nodes[place].flops ?? 0));
  const dearest = places.filter(weight).sort((a, b) => weight(b) - weight(a));
  return list("Most FLOPs", dearest, (place) => nodeRow(viewer, [index, place], nodeFlops(nodes[place])), RANKED);
}

/** @param {Viewer} viewer @param {string} heading @param {number | undefined} step */
function largestLive(viewer, heading, step) {
  const { index, graph } = viewer.pane.model;
  const live = graph.memory?.storages.filter(({ first, last }) => step !== undefined && first <= step && step <= last);
  const row = (/** @type {StorageData} */ { inner, maker, working, bytes }) =>
    nodeRow(viewer, inner ?? [index, maker], `${working ? "while it runs, " : ""}${bytesText(bytes)}`);
  return list(heading, live?.sort((a, b) => b.bytes - a.bytes) ?? [], row, RANKED);
}
