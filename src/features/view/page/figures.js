// Amounts as people read them.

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
