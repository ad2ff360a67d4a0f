// A layered layout, in time linear in the graph's size: rows, lanes for edges, an order within each row, then places.
// It keeps close to the order of the text, which bounds a row's width and keeps a model's layers apart.

const BOX_HEIGHT = 42;
const ROW_GAP = 26;
/** The most boxes in a row. */
const ROW_BOXES = 8;
/** How far above the lowest row so far a later node may be put. */
const LAG = 6;
/** An edge across more rows is a stub, until one of its ends is selected. */
const LONGEST_EDGE = 48;
const FRAME_TOP = 30;
const FRAME_MARGIN = 12;
const WIDEST_TITLE = 620;

/** @param {Model} model @param {Tree} tree @returns {Layout} */
function layOut(model, tree) {
  const { boxes, inOrder, spans } = rank(model, tree);
  const used = [...new Set(inOrder.map((box) => box.rank))].sort((a, b) => a - b);
  const compact = new Map(used.map((old, row) => [old, row]));
  for (const box of inOrder) box.rank = compact.get(box.rank) ?? 0;
  const rows = route(inOrder, used.length);
  untangle(rows);
  place(rows);
  return { boxes, inOrder, ...stack(model, rows, inOrder, spans) };
}

/** Makes the boxes, and gives each a row. @param {Model} model @param {Tree} tree */
function rank(model, tree) {
  /** @type {Box[]} */
  const boxes = new Array(model.nodes.length);
  /** @type {Box[]} */
  const inOrder = [];
  /** The boxes of each open group, inner groups first. @type {{group: Group, first: number, end: number}[]} */
  const spans = [];
  /** @type {number[]} */
  const filled = [];
  let [floor, lowest, band] = [0, -1, { last: 0 }];

  const add = (/** @type {Member} */ member) => {
    const nodes = nodesOf(member);
    const caption = captionOf(model, member);
    const width = Math.min(Math.max(boxWidth(caption), 72), typeof member === "number" ? 300 : 500);
    const reads = nodes.flatMap((place) => model.nodes[place].operands.map((operand) => boxes[operand]));
    const sources = [...new Set(reads)].filter(Boolean);
    const isOutput = typeof member === "number" && model.isOutput(member);
    // What is only saved for the backward pass is often printed last, and belongs by its operands.
    const last = nodes[nodes.length - 1];
    const isRead = nodes.some((place) => model.users[place].some((user) => user > last && !model.isOutput(user)));
    const earliest = Math.max(floor, isRead || sources.length === 0 ? lowest - LAG : lowest - LONGEST_EDGE);
    let row = sources.reduce((row, source) => Math.max(row, source.rank + 1), earliest);
    if (isOutput) row = lowest + 1;
    while (filled[row] >= ROW_BOXES) row++;
    /** @type {Box} */
    const box = { member, caption, nodes, sources, targets: [], rank: row, band, x: 0, y: 0, width, isOutput };
    filled[row] = (filled[row] ?? 0) + 1;
    band.last = lowest = Math.max(lowest, row);
    for (const source of sources) source.targets.push(box);
    for (const place of nodes) boxes[place] = box;
    inOrder.push(box);
  };
  const visit = (/** @type {Member} */ member) => {
    if (typeof member === "number" || !tree.open.has(member)) return add(member);
    const first = inOrder.length;
    [floor, band] = [lowest + 1, { last: 0 }];
    tree.shownIn(member).forEach(visit);
    [floor, band] = [lowest + 1, { last: 0 }];
    spans.push({ group: member, first, end: inOrder.length });
  };
  tree.members.forEach(visit);

  // A weight, and whatever prepares it, moves down to its first reader.
  for (const box of inOrder.toReversed()) {
    const readers = box.targets.filter((target) => !target.isOutput);
    if (readers.length === 0 || readers.length < box.sources.filter((source) => isDrawn(source, box)).length) continue;
    let row = readers.reduce((row, reader) => Math.min(row, reader.rank - 1), box.band.last);
    while (row > box.rank && filled[row] >= ROW_BOXES) row--;
    filled[box.rank]--;
    filled[row]++;
    box.rank = row;
  }
  return { boxes, inOrder, spans };
}

/** Every saved tensor is a result, so only the nearest results get an edge. @param {Box} source @param {Box} target */
function isDrawn(source, target) {
  return target.rank - source.rank <= (target.isOutput && target.sources.length > ROW_BOXES ? 2 : LONGEST_EDGE);
}

/** The edges of one box share one lane through the rows below it. @param {Box[]} boxes @param {number} count */
function route(boxes, count) {
  /** @type {Slot[][]} */
  const rows = Array.from({ length: count }, () => []);
  /** @type {Map<Box, Slot[]>} */
  const lanes = new Map();
  const add = (/** @type {Box} */ box, /** @type {number} */ row, /** @type {Slot[]} */ above) => {
    const isLane = row > box.rank;
    /** @type {Slot} */
    const slot = { x: 0, width: isLane ? 0 : box.width, above, below: [], box, isLane };
    for (const upper of above) upper.below.push(slot);
    rows[row].push(slot);
    return slot;
  };
  for (const box of boxes) {
    const arrivals = box.sources
      .filter((source) => isDrawn(source, box))
      .map((source) => {
        const lane = lanes.get(source) ?? [];
        while (source.rank + lane.length < box.rank) lane.push(add(source, source.rank + lane.length, lane.slice(-1)));
        return lane[box.rank - 1 - source.rank];
      });
    lanes.set(box, [add(box, box.rank, arrivals)]);
  }
  return rows;
}

/** @param {Slot[]} slots */
function middle(slots) {
  return slots.reduce((sum, slot) => sum + slot.x, 0) / slots.length;
}

/** Sorts each row by where its slots' neighbours are, downwards and upwards in turn. @param {Slot[][]} rows */
function untangle(rows) {
  const number = (/** @type {Slot[]} */ row) => {
    for (const [index, slot] of row.entries()) slot.x = (index + 0.5) / row.length;
  };
  rows.forEach(number);
  for (let sweep = 0; sweep < 7; sweep++) {
    for (const row of sweep % 2 ? rows.toReversed() : rows) {
      for (const slot of row) {
        const neighbours = sweep % 2 ? slot.below : slot.above;
        if (neighbours.length > 0) slot.x = middle(neighbours);
      }
      number(row.sort((a, b) => a.x - b.x));
    }
  }
}

/** Moves each slot towards its neighbours, as far as its row allows. Lanes pull hardest, so that they run straight. @param {Slot[][]} rows */
function place(rows) {
  for (const row of rows) settle(row, () => ({ x: 0, weight: 1 }));
  const wish = (/** @type {Slot} */ slot) => {
    // A slight pull to the middle keeps a long graph from drifting.
    let [sum, weight] = [0, slot.isLane ? 0.01 : 0.3];
    for (const neighbours of [slot.above, slot.below]) {
      for (const other of neighbours) {
        const pull = slot.isLane && other.isLane ? 24 : slot.isLane || other.isLane ? 0.6 : 4;
        sum += other.x * pull;
        weight += pull;
      }
    }
    return { x: sum / weight, weight };
  };
  for (let sweep = 0; sweep < 16; sweep++) {
    for (const row of sweep % 2 ? rows.toReversed() : rows) settle(row, wish);
  }
  // What is nearly below its source goes exactly below it.
  const aligned = (/** @type {Slot} */ slot) => {
    const near = slot.above.find((upper) => upper.isLane === slot.isLane && Math.abs(upper.x - slot.x) < 60);
    return near ? { x: near.x, weight: slot.isLane ? 100 : 400 } : { x: slot.x, weight: 1 };
  };
  for (const row of rows) settle(row, aligned);
}

/**
 * The least-squares places that keep a row's order and gaps: slots that would collide move as one block.
 * @param {Slot[]} row @param {(slot: Slot) => {x: number, weight: number}} wish
 */
function settle(row, wish) {
  /** @type {{x: number, weight: number, first: number}[]} */
  const blocks = [];
  let offset = 0;
  const offsets = row.map((slot, index) => {
    const before = row[index - 1];
    if (before) offset += (before.width + slot.width) / 2 + (before.isLane && slot.isLane ? 10 : 22);
    const wanted = wish(slot);
    let block = { x: wanted.x - offset, weight: wanted.weight, first: index };
    for (let last = blocks.at(-1); last && last.x > block.x; last = blocks.at(-1)) {
      const weight = last.weight + block.weight;
      block = { x: (last.x * last.weight + block.x * block.weight) / weight, weight, first: last.first };
      blocks.pop();
    }
    blocks.push(block);
    return offset;
  });
  blocks.forEach((block, index) => {
    for (let at = block.first; at < (blocks[index + 1]?.first ?? row.length); at++) row[at].x = block.x + offsets[at];
  });
}

/**
 * Gives each row its height on the page, with room for the frames that start and end there.
 * @param {Model} model @param {Slot[][]} slots @param {Box[]} boxes @param {{group: Group, first: number, end: number}[]} spans
 */
function stack(model, slots, boxes, spans) {
  for (const slot of slots.flat()) if (!slot.isLane) slot.box.x = slot.x;
  const [starting, ending] = [slots.map(() => 0), slots.map(() => 0)];
  /** By box, the sides of the outermost frame around it so far. */
  const sides = boxes.map((box) => [box.x - box.width / 2, box.x + box.width / 2]);
  const extents = spans.map(({ group, first, end }) => {
    let [left, right, top, bottom] = [Infinity, -Infinity, Infinity, 0];
    for (let index = first; index < end; index++) {
      [left, right] = [Math.min(left, sides[index][0]), Math.max(right, sides[index][1])];
      [top, bottom] = [Math.min(top, boxes[index].rank), Math.max(bottom, boxes[index].rank)];
    }
    const caption = captionOf(model, group);
    const margin = Math.max(FRAME_MARGIN, (Math.min(titleWidth(caption), WIDEST_TITLE) - (right - left)) / 2);
    [left, right] = [left - margin, right + margin];
    sides.fill([left, right], first, end);
    return { group, caption, left, right, top, bottom, over: ++starting[top], under: ++ending[bottom] };
  });
  let height = 0;
  const rows = slots.map((row, index) => {
    const y = height + starting[index] * FRAME_TOP;
    height = y + BOX_HEIGHT + ending[index] * FRAME_MARGIN + ROW_GAP;
    return { y, slots: row };
  });
  for (const box of boxes) box.y = rows[box.rank].y;
  const frames = extents.map(({ group, caption, left, right, top, bottom, over, under }) => ({
    group,
    caption,
    left,
    right,
    top: rows[top].y - over * FRAME_TOP,
    bottom: rows[bottom].y + BOX_HEIGHT + under * FRAME_MARGIN,
  }));
  const left = sides.reduce((least, [side]) => Math.min(least, side), 0);
  const right = sides.reduce((most, [, side]) => Math.max(most, side), 0);
  return { rows, frames, left, right, height };
}

/** The last row that starts above `y`. @param {Layout} layout @param {number} y */
function rowAt({ rows }, y) {
  let [low, high] = [0, rows.length];
  while (high - low > 1) {
    const half = (low + high) >> 1;
    [low, high] = rows[half].y <= y ? [half, high] : [low, half];
  }
  return low;
}

/** What is selected for a box. A stack is no group of the tree, so its first round stands for it. @param {Box} box */
function memberOf({ member }) {
  return typeof member !== "number" && member.isStack ? member.members[0] : member;
}
