// The configuration from page.py, and shared helpers. page.py concatenates the scripts in a fixed
// order, so they share one scope. Their types are defined in types.js.

/** @param {string} id The id of an element in page.html. */
const getElement = id => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {PageConfig} */
const pageConfig = JSON.parse(getElement("page-config").textContent);
const GRID = pageConfig.grid; // null on the infinite plane

/**
 * Limit `value` to the inclusive range from `min` to `max`.
 * @param {number} value
 * @param {number} min
 * @param {number} max
 */
const clamp = (value, min, max) => Math.max(min, Math.min(value, max));

/** @param {number} value An integer, to format with thousands separators. */
const formatInteger = value => value.toLocaleString("en");

/**
 * Return the first of 1, 2, 5, 10, 20, 50, ... that is at least `minInterval`.
 * @param {number} minInterval
 */
function getTickInterval(minInterval) {
  for (let power = 1; ; power *= 10) {
    for (const digit of [1, 2, 5]) {
      if (digit * power >= minInterval) return digit * power;
    }
  }
}
