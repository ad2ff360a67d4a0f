// The text by which nodes, groups and graphs are shown.

/** The widths of a letter in a box's first line and in its second. */
const LETTER = [7.3, 6.7];

/** @param {Model} model @param {Member} member @returns {Caption} */
function captionOf(model, member) {
  if (typeof member === "number") {
    const node = model.nodes[member];
    const operator = node.kind === "end" ? "" : node.operator.replace(/^(aten|prims|operator)\.|\.default$/g, "");
    const isEvident = `${node.name}_`.startsWith(`${operator.split(".")[0]}_`);
    const aside = isEvident ? "" : operator;
    return { name: shortName(node.name), badge: "", aside, second: node.type || node.call, share: 0 };
  }
  const places = nodesOf(member);
  const cost = model.costOf(places);
  const figures = [
    groupFlops(cost),
    cost.inputs > 0 && `${bytesText(cost.inputs)} inputs`,
    cost.peak > 0 && `peak ${bytesText(cost.peak)}`,
  ].filter(Boolean);
  const times = `× ${member.members.length}${member.repeat === "resized" ? ", sizes vary" : ""}`;
  const result = member.repeat === "resized" || member.window ? "" : shapeOf(model.nodes[model.resultOf(places)]);
  return {
    name: member.label,
    badge: member.window?.verdict ?? (member.repeat ? times : ""),
    aside: member.detail || result.replace(/.*\[\]$/, ""),
    second: member.window ? "" : [many(places.length, "node"), ...figures].join(" · "),
    share: cost.flops / (model.flops || 1),
  };
}

/** @param {{flops: number, isPartial: boolean}} cost */
function groupFlops({ flops, isPartial }) {
  if (isPartial) return flops > 0 ? `at least ${flopsText(flops)}` : "FLOPs not counted";
  return flops > 0 && flopsText(flops);
}

/** A tensor's type without its strides and its device. @param {NodeData} node */
function shapeOf(node) {
  return node.type.match(/^\w+\[[^\]]*\]/)?.[0] ?? "";
}

/** Dynamo spells `layers.0.weight` as `L_self_modules_layers_modules_0_parameters_weight_`. @param {string} name */
function shortName(name) {
  const path = name.match(/^[lg]_\w*?_modules_(\w+?)_?$/i)?.[1];
  return path?.replace(/_(modules|parameters|buffers)_/g, ".") ?? name;
}

/** @param {Caption} caption */
function firstLineWidth({ name, badge, aside }) {
  return LETTER[0] * (name.length + 2 + (aside ? aside.length + 1 : 0)) + (badge ? 8 * badge.length + 22 : 0);
}

/** @param {Caption} caption */
function boxWidth(caption) {
  return Math.max(firstLineWidth(caption) + 24, LETTER[1] * caption.second.length + 24);
}

/** The title of a repeat has its figures, since no box shows their sums. @param {Caption} caption */
function titleWidth(caption) {
  return firstLineWidth(asTitle(caption)) + 26;
}

/** @param {Caption} caption @returns {Caption} */
function asTitle(caption) {
  return caption.badge && caption.second ? { ...caption, aside: caption.second.replace(/^.*? · /, "") } : caption;
}

/** The graph's name in a list of graphs from any of the page's files. @param {PageData} page @param {number} index @returns {string} */
function fullTitle(page, index) {
  const { title, parent, file } = page.graphs[index];
  if (parent !== null) return `${fullTitle(page, parent)} › ${title}`;
  return hasManyPaths(page) ? `${page.paths[file]} ${title}` : title;
}

/** The graphs of one log may each count as a file. @param {PageData} page */
function hasManyPaths({ paths }) {
  return paths.some((path) => path !== paths[0]);
}

/** @param {PageData} page */
function pageTitle(page) {
  const paths = [...new Set(page.paths)].map((path) => (path === "-" ? "standard input" : path));
  if (paths.length > 2) return `${paths[0]} and ${many(paths.length - 1, "more file")}`;
  return paths.join(page.sides[0] ? " → " : ", ");
}

/** `#2`, or `#2 › true_graph_0`. @param {PageData} page @param {number} index @returns {string} */
function shortTitle(page, index) {
  const { title, parent, file } = page.graphs[index];
  if (parent !== null) return `${shortTitle(page, parent)} › ${title}`;
  return `${page.sides[file]} ${title.split(" ")[0]}`.trim();
}

/** @param {PageData} page @param {ComparisonData} comparison */
function comparisonTitle(page, { graphs, verdict }) {
  const [a, b] = graphs.map((graph) =>
    graph === null ? "nothing" : page.graphs[graph].title.replace(/ · (frame|rank) .*/, ""),
  );
  const shared = page.graphs[graphs[1] ?? graphs[0] ?? 0].title.match(/ · (frame|rank) .*/)?.[0] ?? "";
  return `${verdict}: ${a} → ${b}${shared}`;
}
