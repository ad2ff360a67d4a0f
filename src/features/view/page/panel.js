// The side panel: the selected node or else the whole graph, and the findings.

/** How many nodes a list of the panel shows. */
const LISTED = 40;

/** @param {Viewer} viewer */
function showDetails(viewer) {
  const parts = viewer.selected === undefined ? aboutGraph(viewer) : aboutNode(viewer, viewer.selected);
  byId("details").replaceChildren(...parts);
}

/** @param {Viewer} viewer */
function aboutGraph(viewer) {
  const { graph, nodes } = viewer.model;
  const keys = {
    end: "input or result",
    product: "product",
    reduction: "reduction",
    view: "view",
    other: "other call",
  };
  const peak = graph.memory ? highest(graph.memory.bytes, 0, graph.memory.bytes.length) : undefined;
  const dearest = [...nodes.keys()]
    .filter((place) => nodes[place].flops)
    .sort((a, b) => (nodes[b].flops ?? 0) - (nodes[a].flops ?? 0));
  return [
    element("h2", "", graph.title.replace(/^#1 /, viewer.page.graphs.length > 1 ? "$&" : "")),
    facts([
      ["Nodes", nodes.length.toLocaleString("en")],
      ["FLOPs", graph.flops],
      ["Peak memory", graph.peak],
      ["Regions", graph.regions.length.toLocaleString("en")],
    ]),
    element("p", "", ...Object.entries(keys).map(([kind, name]) => tinted(element("span", "key", name), kind))),
    element(
      "p",
      "quiet",
      "Click a group to open it and a node to read it. Drag or scroll to move, and hold Ctrl to zoom.",
    ),
    ...largestLive(viewer, "Largest at the peak", peak),
    ...list(viewer, "Most FLOPs", dearest.slice(0, 5), (place) => flopsText(nodes[place].flops ?? 0)),
  ];
}

/** @param {Viewer} viewer @param {number} place */
function aboutNode(viewer, place) {
  const { model } = viewer;
  const [node, { graph }] = [model.nodes[place], model];
  const [owner, subgraph] = [node.owner ?? place, node.subgraph];
  const aliases = [...model.nodes.keys()].filter(
    (other) => other !== place && (model.nodes[other].owner ?? other) === owner,
  );
  const type = (/** @type {number} */ other) => model.nodes[other].type;
  const origin =
    node.origin === undefined ? [] : graph.origins[node.origin].replace(/^traced from /, "").split(/: (.*)/, 2);
  return [
    element("h2", "", node.name),
    element("pre", "", node.type ? `${node.type}\n= ${node.call}` : node.call),
    ...model.findings[place].map((finding) => findingCard(viewer, finding, true)),
    facts([
      ["Type", node.trusted && "not inferred, only trusted"],
      ["Size", node.size],
      ["FLOPs", node.flops !== undefined && flopsText(node.flops).replace(/ ?FLOPs/, "")],
      ["Scope", node.scope],
      ["Region", node.region !== undefined && graph.regions[node.region].replace("region ", "")],
      ["Line", String(node.line)],
      [
        "Subgraph",
        subgraph !== undefined && button("link", () => viewer.show(subgraph), viewer.page.graphs[subgraph].title),
      ],
      ["Source", origin[0]],
    ]),
    ...origin.slice(1).map((code) => element("pre", "", code)),
    ...list(viewer, "Reads", node.operands, type),
    ...list(viewer, "Read by", model.users[place], type),
    ...list(viewer, "Shares its storage with", aliases, type),
    ...largestLive(viewer, "Largest live here", model.steps.get(place)),
  ];
}

/** @param {[string, Node | string | false | undefined][]} rows */
function facts(rows) {
  return element(
    "dl",
    "",
    ...rows.flatMap(([name, value]) => (value ? [element("dt", "", name), element("dd", "", value)] : [])),
  );
}

/** @param {Viewer} viewer @param {string} heading @param {number | undefined} step */
function largestLive(viewer, heading, step) {
  const storages =
    step === undefined
      ? []
      : (viewer.model.graph.memory?.storages.filter((it) => it.first <= step && step <= it.last) ?? []);
  const largest = storages.sort((a, b) => b.bytes - a.bytes).slice(0, 5);
  return list(
    viewer,
    heading,
    largest.map((storage) => storage.maker),
    (_, index) => bytesText(largest[index].bytes),
  );
}

/** @param {Viewer} viewer @param {string} heading @param {number[]} places @param {(place: number, index: number) => string} remark */
function list(viewer, heading, places, remark) {
  const more =
    places.length > LISTED ? [element("p", "quiet", `and ${many(places.length - LISTED, "more node")}`)] : [];
  const rows = places.slice(0, LISTED).map((place, index) => nodeRow(viewer, place, remark(place, index)));
  return places.length > 0 ? [element("h3", "", heading), ...rows, ...more] : [];
}

/** @param {Viewer} viewer @param {number} place @param {string} remark */
function nodeRow(viewer, place, remark) {
  const name = element("span", "", viewer.model.nodes[place].name);
  return button("link row", () => viewer.select(place), name, element("span", "quiet", remark));
}

/** @param {Viewer} viewer @param {Finding} finding @param {boolean} withHelp */
function findingCard(viewer, finding, withHelp) {
  const visit = () => {
    if (finding.graph !== null && finding.graph !== viewer.model.index) viewer.show(finding.graph);
    viewer.select(finding.node ?? undefined);
  };
  const heading = element(
    "span",
    "",
    element("b", "", finding.code),
    element("span", "quiet", `  line ${finding.line}`),
  );
  const help = withHelp ? [element("span", "quiet", finding.help)] : [];
  return tinted(button("finding", visit, heading, element("span", "", finding.message), ...help), finding.severity);
}

/** @param {Viewer} viewer */
function showFindings(viewer) {
  const { findings, summary } = viewer.page;
  const errorsFirst = findings.toSorted((a, b) => a.severity.localeCompare(b.severity));
  const cards = errorsFirst.map((finding) => findingCard(viewer, finding, false));
  byId("findings").replaceChildren(element("h3", "", "Findings"), element("p", "quiet", summary), ...cards);
}
