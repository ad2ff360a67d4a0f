// The groups of one graph, and which of them are open.

/** A graph of at most this many nodes starts with its groups open. */
const SMALL_GRAPH = 60;
/** About how many rows a window shows. The overview opens no more than fit in these. */
const OVERVIEW_ROWS = 8;

class Tree {
  /** @param {Member[]} members */
  constructor(members) {
    this.members = members;
    /** Outer ones first. The address knows a group by its index here. */
    this.groups = groupsIn(members);
    /** @type {Map<Member, Group>} */
    this.parents = new Map(this.groups.flatMap((group) => group.members.map((member) => [member, group])));
    this.usual = usuallyOpen(members, this.groups);
    this.open = new Set(this.usual);
  }

  /** The groups around a member, innermost first. @param {Member | undefined} member */
  around(member) {
    const groups = [];
    for (let at = this.parents.get(member ?? -1); at; at = this.parents.get(at)) groups.push(at);
    return groups;
  }

  /** Opens the groups around a member. Gives whether any was closed. @param {Member | undefined} member */
  uncover(member) {
    const closed = this.around(member).filter((group) => !this.open.has(group));
    for (const group of closed) this.open.add(group);
    return closed.length > 0;
  }

  /** A repeat opens at its first round, and closes with its last open one. Gives the outermost group that changed. @param {Group} group @returns {Group} */
  toggle(group) {
    const isOpen = (/** @type {Member} */ member) => typeof member !== "number" && this.open.has(member);
    const parent = this.parents.get(group);
    if (this.open.delete(group)) return parent?.repeat && !parent.members.some(isOpen) ? this.toggle(parent) : group;
    this.open.add(group);
    if (group.repeat && !group.members.some(isOpen)) this.open.add(/** @type {Group} */ (group.members[0]));
    return group;
  }

  /** What an open group shows. Neighbouring rounds of a repeat that are closed make one stack. @param {Group} group @returns {Member[]} */
  shownIn(group) {
    if (!group.repeat) return group.members;
    const isClosed = (/** @type {Member} */ round) => !this.open.has(/** @type {Group} */ (round));
    let shown = 0;
    return runsOf(group.members, (a, b) => isClosed(a) && isClosed(b)).map((members) => {
      const label = `blocks ${shown + 1} to ${shown + members.length}`;
      shown += members.length;
      return members.length === 1 ? members[0] : { label, repeat: group.repeat, isStack: true, members };
    });
  }
}

/** The groups that are open at first. @param {Member[]} members @param {Group[]} groups @returns {Group[]} */
function usuallyOpen(members, groups) {
  const size = members.flatMap(nodesOf).length;
  const windows = groups.filter((group) => group.window);
  if (windows.length > 0) return windows;
  if (size <= SMALL_GRAPH) return groups;
  // A group that holds most of the graph says nothing while it is closed, unless it is a repeat.
  const open = groups.filter((group) => !group.repeat && nodesOf(group).length > size / 2);
  let rows = members.length + open.reduce((sum, group) => sum + group.members.length, 0);
  const repeats = members.flatMap((member) => (typeof member !== "number" && member.repeat ? [member] : []));
  for (const repeat of repeats.sort((a, b) => nodesOf(b).length - nodesOf(a).length)) {
    const round = /** @type {Group} */ (repeat.members[0]);
    if (rows + round.members.length + 1 > OVERVIEW_ROWS) continue;
    rows += round.members.length + 1;
    open.push(repeat, round);
  }
  return open;
}

/** @param {Member} member @returns {number[]} */
function nodesOf(member) {
  return typeof member === "number" ? [member] : member.members.flatMap(nodesOf);
}

/** @param {Member} member @returns {number} */
function firstNodeOf(member) {
  return typeof member === "number" ? member : firstNodeOf(member.members[0]);
}

/** Every group in these members, outer ones first. @param {Member[]} members @returns {Group[]} */
function groupsIn(members) {
  return members.flatMap((member) => (typeof member === "number" ? [] : [member, ...groupsIn(member.members)]));
}

/** Cuts a list between neighbours that are not `together`. @template T @param {T[]} items @param {(a: T, b: T) => boolean} together */
function runsOf(items, together) {
  /** @type {T[][]} */
  const runs = [];
  items.forEach((item, index) => {
    if (index > 0 && together(items[index - 1], item)) runs[runs.length - 1].push(item);
    else runs.push([item]);
  });
  return runs;
}
