// Draws the edges of a layout.

/** @param {CanvasRenderingContext2D} pen @param {number[]} from @param {number[]} to */
function curve(pen, [x0, y0], [x1, y1]) {
  pen.moveTo(x0, y0);
  pen.bezierCurveTo(x0, (y0 + y1) / 2, x1, (y0 + y1) / 2, x1, y1);
}

/**
 * The edge from a slot to one in the row below, through the latter if it is a lane.
 * @param {CanvasRenderingContext2D} pen @param {Layout} layout @param {number} row @param {Slot} upper @param {Slot} lower
 */
function drawStep(pen, layout, row, upper, lower) {
  // An edge leaves and enters a box on the side that it is going to or coming from.
  const port = (/** @type {Slot} */ slot, /** @type {number} */ other, /** @type {Slot[]} */ all) => {
    const room = all.length > 1 || Math.abs(other - slot.x) > slot.width ? Math.max(0, slot.width / 2 - 14) : 0;
    return slot.x + Math.max(-room, Math.min(room, (other - slot.x) * 0.45));
  };
  const [x, y] = [port(lower, upper.x, lower.above), layout.rows[row].y];
  curve(pen, [port(upper, lower.x, upper.below), layout.rows[row - 1].y + BOX_HEIGHT], [x, lower.isLane ? y : y - 5]);
  pen.lineTo(x, lower.isLane ? y + BOX_HEIGHT : y);
  if (!lower.isLane) {
    pen.moveTo(x - 3, y - 5);
    pen.lineTo(x, y - 0.5);
    pen.lineTo(x + 3, y - 5);
  }
}

/** @param {CanvasRenderingContext2D} pen @param {Layout} layout @param {number} first @param {number} end */
function drawEdges(pen, layout, first, end) {
  for (let row = Math.max(first, 1); row <= Math.min(end, layout.rows.length - 1); row++) {
    pen.beginPath();
    for (const lower of layout.rows[row].slots) {
      for (const upper of lower.above) drawStep(pen, layout, row, upper, lower);
    }
    pen.stroke();
  }
}

/** @param {CanvasRenderingContext2D} pen @param {Box} box */
function drawStubs(pen, box) {
  const x = box.x + box.width / 2 - 8;
  const stub = (/** @type {number} */ y, /** @type {number} */ length) => {
    pen.fillRect(x - 0.6, y, 1.2, length);
    pen.beginPath();
    pen.arc(x, y + length, 2.4, 0, 2 * Math.PI);
    pen.fill();
  };
  if (box.sources.some((source) => !isDrawn(source, box))) stub(box.y, -8);
  if (box.targets.some((target) => !isDrawn(box, target))) stub(box.y + BOX_HEIGHT, 8);
}

/** @param {CanvasRenderingContext2D} pen @param {Layout} layout @param {Box} box */
function drawEdgesOf(pen, layout, box) {
  pen.beginPath();
  const edges = [...box.sources.map((source) => [source, box]), ...box.targets.map((target) => [box, target])];
  for (const [source, target] of edges) {
    if (!isDrawn(source, target)) {
      const stub = (/** @type {Box} */ end) => end.x + end.width / 2 - 8;
      curve(pen, [stub(source), source.y + BOX_HEIGHT], [stub(target), target.y]);
      continue;
    }
    let lower = layout.rows[target.rank].slots.find((slot) => slot.box === target);
    for (let row = target.rank; lower && row > source.rank; row--) {
      const upper = lower.above.find((slot) => slot.box === source);
      if (upper) drawStep(pen, layout, row, upper, lower);
      lower = upper;
    }
  }
  pen.stroke();
}
