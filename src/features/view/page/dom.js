// Makes elements. The scripts of this folder share one scope.
// Text from the graph reaches the page only as text nodes, and so is never read as markup.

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

/** Text that loses its start if it does not fit, since names and paths differ at their ends. @param {string} tag @param {string} text */
function keepingEnd(tag, text) {
  return element(tag, "keeps-end", element("bdi", "", text));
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

/** Sizes a canvas to its place on the page and clears it. `color` reads the style sheet. @param {HTMLCanvasElement} canvas */
function freshCanvas(canvas) {
  const [width, height, style] = [canvas.clientWidth, canvas.clientHeight, getComputedStyle(canvas)];
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  return { pen, width, height, color: (/** @type {string} */ name) => style.getPropertyValue(`--${name}`) };
}
