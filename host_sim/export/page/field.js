// Cells, their keys, and fields.

const DEAD = 0;
const ALIVE = 1; // higher states are dying

// A Map compares objects by identity, so each cell is encoded as one numeric key.
// Every column is less than ROW_STRIDE / 2 from column 0. Small keys are faster.
const ROW_STRIDE = GRID ? 2 * GRID.width : 2 ** 26;
const MAX_INDEX = 20_000_000; // rows or columns from the origin, on the infinite plane

/** @param {Cell} cell */
const encodeCell = cell => cell.row * ROW_STRIDE + cell.col;

/** @param {number} key */
function decodeCell(key) {
  const row = Math.round(key / ROW_STRIDE); // not floor, since a column may be negative
  return { row, col: key - row * ROW_STRIDE };
}

/**
 * @param {Field} field
 * @param {Cell} cell
 */
const getCellState = (field, cell) => field.get(encodeCell(cell)) ?? DEAD;

/** @param {Cell} cell */
function isInBounds({ row, col }) {
  if (!GRID) return Math.abs(row) <= MAX_INDEX && Math.abs(col) <= MAX_INDEX;
  return row >= 0 && row < GRID.height && col >= 0 && col < GRID.width;
}

/**
 * Add the origin to `index`. Indices are relative because a large Number is inexact.
 * @param {Axis} axis
 * @param {number} index
 */
const toAbsoluteIndex = (axis, index) => BigInt(pageConfig.origin[axis]) + BigInt(index);

/**
 * Return the row or column number that the user sees for `index`.
 * @param {Axis} axis
 * @param {number} index
 */
const toDisplayIndex = (axis, index) => toAbsoluteIndex(axis, index) + BigInt(pageConfig.indexBase);

/** @param {Field} field */
function listCells(field) {
  const cells = [];
  for (const [key, cellState] of field) {
    const { row, col } = decodeCell(key);
    cells.push({ row, col, state: cellState });
  }
  return cells;
}

/** @param {Field} field */
function countPopulation(field) {
  let population = 0;
  for (const cellState of field.values()) {
    if (cellState === ALIVE) population++;
  }
  return population;
}

/**
 * Return the first and last rows and columns of `cells`.
 * @param {Cell[]} cells Not empty.
 */
function getExtent(cells) {
  const extent = { top: Infinity, bottom: -Infinity, left: Infinity, right: -Infinity };
  for (const { row, col } of cells) {
    extent.top = Math.min(extent.top, row);
    extent.bottom = Math.max(extent.bottom, row);
    extent.left = Math.min(extent.left, col);
    extent.right = Math.max(extent.right, col);
  }
  return extent;
}

/** @param {EncodedPattern} pattern Delta-encoded by page.py, in row-major order. */
function decodePattern({ top, left, width, indexDeltas, states }) {
  /** @type {Field} */
  const field = new Map();
  let offset = 0;
  for (const [index, delta] of indexDeltas.entries()) {
    offset += delta;
    const cell = { row: top + Math.floor(offset / width), col: left + (offset % width) };
    field.set(encodeCell(cell), states[index]);
  }
  return field;
}

const INITIAL_FIELD = decodePattern(pageConfig.initialPattern);
