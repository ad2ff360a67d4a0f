// The parts that the panel is made of.

/** How many rows a list shows at first, unless it says otherwise. */
const LISTED = 12;

/**
 * A heading and the first rows of a list, with a button for the rest.
 * @template T @param {string} heading @param {T[]} items @param {(item: T) => HTMLElement} row @param {number} shown
 */
function list(heading, items, row, shown = LISTED) {
  if (items.length === 0) return [];
  const count = items.length > shown + 1 ? shown : items.length;
  const rest = () => {
    const rows = items.slice(count).map((item) => row(item));
    for (const made of rows) more.before(made);
    rows[0].focus();
    more.remove();
  };
  const more = button("link more", rest, `show all ${items.length.toLocaleString("en")}`);
  const first = items.slice(0, count).map((item) => row(item));
  return [...(heading ? [element("h3", "", heading)] : []), ...first, ...(count < items.length ? [more] : [])];
}

/** A link to a node. It names the node's graph if that is not the one in view. @param {Viewer} viewer @param {NodeAddress} address @param {string} remark */
function nodeRow(viewer, address, remark) {
  const [graph, place] = address;
  const { name } = viewer.page.graphs[graph].nodes[place];
  const where =
    graph === viewer.pane.model.index ? [] : [element("span", "quiet", ` in ${shortTitle(viewer.page, graph)}`)];
  const parts = shortName(name)
    .split(/(?<=\.)/)
    .flatMap((part) => [part, element("wbr", "")]);
  const label = element("span", "", ...parts, ...where);
  const row = button("link row", () => viewer.visit(address), label, element("span", "quiet", remark));
  row.title = `${name}  ${remark}`;
  return row;
}

/** @param {[string, Node | string | false | undefined][]} rows */
function facts(rows) {
  const given = rows.flatMap(([name, value]) => (value ? [element("dt", "", name), element("dd", "", value)] : []));
  return element("dl", "", ...given);
}

/** A heading with sentences below it, in one of the style sheet's colours. @param {string} tone @param {string} heading @param {string} aside @param {string[]} lines @param {() => void} [action] */
function card(tone, heading, aside, lines, action) {
  const top = element("span", "", element("b", "", heading), " ", element("span", "quiet", aside));
  const parts = [top, ...lines.filter(Boolean).map((line) => element("span", "", line))];
  return tinted(action ? button("card", action, ...parts) : element("div", "card", ...parts), tone);
}
