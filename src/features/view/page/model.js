// One graph, with what the page needs to look up in it. The scripts of this folder share one scope.
// Text from the graph reaches the page only through `element`, and so is never read as markup.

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
    this.nodes.forEach((node, place) => {
      for (const operand of node.operands) this.users[operand].push(place);
    });
    for (const finding of page.findings) {
      if (finding.graph === index && finding.node !== null) this.findings[finding.node].push(finding);
    }
    this.steps = new Map(this.graph.memory?.calls.map((place, step) => [place, step]));
  }

  /** @param {number} place */
  isOutput(place) {
    return this.nodes[place].operator === "output";
  }

  /** The gravest finding on any of these nodes. @param {number[]} places */
  severity(places) {
    const has = (/** @type {string} */ severity) =>
      places.some((place) => this.findings[place].some((finding) => finding.severity === severity));
    return ["error", "warning"].find(has);
  }

  /** The two lines of a box. The first has a bold part and a quiet one. @param {Member} member @param {number[]} places */
  caption(member, places) {
    if (typeof member === "number") {
      const node = this.nodes[member];
      const operator = node.kind === "end" ? "" : node.operator.replace(/^(aten|prims|operator)\.|\.default$/g, "");
      const isEvident = `${node.name}_`.startsWith(`${operator.split(".")[0]}_`);
      return { name: node.name, aside: isEvident ? "" : operator, second: node.type || node.call };
    }
    const [name, ...code] = member.label.split("  ");
    const flops = places.reduce((sum, place) => sum + (this.nodes[place].flops ?? 0), 0);
    const result = this.nodes[places[places.length - 1]].type.replace(/\]\[.*|\](?=[a-z]).*/, "]");
    const facts = [many(places.length, "node"), flops > 0 && flopsText(flops), result];
    return { name: `▸ ${name}`, aside: code.join("  "), second: facts.filter(Boolean).join(" · ") };
  }
}

/** @param {Member} member @returns {number[]} */
function nodesOf(member) {
  return typeof member === "number" ? [member] : member.members.flatMap(nodesOf);
}

/** Every group in these members, outer ones first. @param {Member[]} members @returns {Group[]} */
function groupsIn(members) {
  return members.flatMap((member) => (typeof member === "number" ? [] : [member, ...groupsIn(member.members)]));
}

/** @param {number} count @param {string} noun */
function many(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} amount @param {number} base @param {string[]} units */
function scaled(amount, base, units) {
  const power = Math.max(
    0,
    units.findLastIndex((_, index) => amount >= base ** index),
  );
  const value = amount / base ** power;
  return `${power === 0 ? value : value.toFixed(Number(value < 99.95) + Number(value < 9.995))} ${units[power]}`;
}

/** @param {number} bytes */
function bytesText(bytes) {
  return scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB", "PiB"]);
}

/** @param {number} flops */
function flopsText(flops) {
  return scaled(flops, 1000, ["FLOPs", "KFLOPs", "MFLOPs", "GFLOPs", "TFLOPs", "PFLOPs"]);
}

/** @param {string} tag @param {string} classes @param {(Node | string)[]} children */
function element(tag, classes, ...children) {
  const made = document.createElement(tag);
  made.className = classes;
  made.append(...children);
  return made;
}

/** @param {string} classes @param {() => void} action @param {(Node | string)[]} children */
function button(classes, action, ...children) {
  const made = element("button", classes, ...children);
  made.addEventListener("click", action);
  return made;
}

/** Gives an element one of the style sheet's colours. @param {HTMLElement} target @param {string} kind */
function tinted(target, kind) {
  target.style.setProperty("--kind", `var(--${kind})`);
  return target;
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** Sizes a canvas to its place on the page and clears it. `color` reads the style sheet. @param {string} id */
function freshCanvas(id) {
  const canvas = /** @type {HTMLCanvasElement} */ (byId(id));
  const [width, height, style] = [canvas.clientWidth, canvas.clientHeight, getComputedStyle(canvas)];
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  return { pen, width, height, color: (/** @type {string} */ name) => style.getPropertyValue(`--${name}`) };
}
