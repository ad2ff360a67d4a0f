// The panel's lists of findings, and of the changes in a comparison.

/** How many of a window's notes its card in the list of changes has. */
const NOTES_LISTED = 2;

/** Errors first. @param {PageData} page */
function rankedFindings(page) {
  return page.findings.toSorted((a, b) => a.severity.localeCompare(b.severity));
}

/** The nodes that have findings, errors first. @param {PageData} page @returns {NodeAddress[]} */
function placedFindings(page) {
  return rankedFindings(page).flatMap(({ graph, node }) => (graph === null || node === null ? [] : [[graph, node]]));
}

/** @param {Viewer} viewer */
function showFindings(viewer) {
  const { page } = viewer;
  const row = (/** @type {Finding} */ { severity, code, message, help, file, line, graph, node }) => {
    const owner = page.sides[file] || (hasManyPaths(page) && page.paths[file]);
    const where = `line ${line}${owner ? ` of ${owner}` : ""}`;
    if (graph === null || node === null) return card(severity, code, where, [message, help]);
    return card(severity, code, where, [message], () => viewer.visit([graph, node]));
  };
  const cards = list("", rankedFindings(page), row);
  byId("findings").replaceChildren(element("h2", "minor", "Findings"), element("p", "quiet", page.summary), ...cards);
}

/** @param {Viewer} viewer */
function showChanges(viewer) {
  const [section, data] = [byId("changes"), viewer.comparison?.data];
  section.hidden = byId("verdict").hidden = !data;
  if (!data) return;
  const changes = data.windows.length > 0 ? many(data.windows.length, "change") : "";
  const gist = `${changes && `${changes}. `}${data.notes[0] ?? ""}`;
  tinted(byId("verdict"), toneOf(data.verdict)).replaceChildren(element("mark", "", data.verdict), ` ${gist}`);
  const numbers = new Map(data.windows.map((window, index) => [window, index + 1]));
  const row = (/** @type {WindowData} */ window) => {
    const names = window.nodes.map((nodes) =>
      nodes.map(([graph, place]) => viewer.page.graphs[graph].nodes[place].name),
    );
    const [a, b] = names.map((own) => (own.length > 3 ? `${own[0]} … ${own.at(-1)}` : own.join(", ") || "nothing"));
    const lines = window.notes.length > 0 ? window.notes.slice(0, NOTES_LISTED) : [`${a} → ${b}`];
    return card(toneOf(window.verdict), window.verdict, `change ${numbers.get(window)}`, lines, () =>
      viewer.visitWindow(window),
    );
  };
  section.replaceChildren(
    element("h2", "minor", `Verdict: ${data.verdict}${changes && `, with ${changes}`}`),
    ...list("", data.notes, (note) => element("p", "", note), RANKED),
    ...list("", gravestFirst(data.windows), row),
  );
}

/** The verdict on the window that the selection is in, with all of its notes. @param {Viewer} viewer @param {WindowData | undefined} window */
function windowCard(viewer, window) {
  const windows = viewer.comparison?.data.windows ?? [];
  if (!window) return [];
  const made = card(
    toneOf(window.verdict),
    window.verdict,
    `change ${windows.indexOf(window) + 1} of ${windows.length}`,
    [],
  );
  made.append(...list("", window.notes, (note) => element("span", "", note), RANKED));
  return [made];
}
