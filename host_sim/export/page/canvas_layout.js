// Maps cells to the canvas. Lengths are in device pixels.

const canvas = /** @type {HTMLCanvasElement} */ (getElement("grid"));
const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/** @param {string} name A CSS custom property, without the "--". */
const getColour = name => getComputedStyle(canvas).getPropertyValue(`--${name}`);

// On an infinite hexagonal plane, some columns enter from the side and never reach the top.
const HAS_BOTTOM_LABELS = pageConfig.isHexagonal && !GRID;

/** Clear the canvas, and fit the viewport into the area inside the axis labels. */
function layOutCanvas() {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const fontSize = parseFloat(getComputedStyle(canvas).fontSize);
  state.labelSizePx = Math.max(12, 0.8 * fontSize) * devicePixelRatio; // legible from 12 CSS px
  context.font = `${state.labelSizePx}px system-ui, sans-serif`;
  const left = measureLabelWidth("row") + state.labelSizePx / 2;
  const top = 1.8 * state.labelSizePx;
  const bottom = HAS_BOTTOM_LABELS ? top : state.labelSizePx / 2;
  const width = Math.max(1, canvas.width - left - measureLabelWidth("col") / 2);
  const height = Math.max(1, canvas.height - top - bottom);
  const { box } = state.viewport;
  state.cellArea = { x: left + width / 2, y: top + height / 2, width, height };
  state.cellPitchPx = Math.min(width / box.width, height / box.height);
}

/**
 * Return the width of the widest label on `axis`, in device pixels.
 * @param {Axis} axis
 */
function measureLabelWidth(axis) {
  let endIndices;
  if (GRID) {
    endIndices = [0, (axis === "row" ? GRID.height : GRID.width) - 1];
  } else {
    const centre = worldToCell(state.viewport.box)[axis];
    const radius = 2 * Math.ceil(getViewportSide()); // the canvas may be wider than the viewport
    endIndices = [centre - radius, centre + radius];
  }
  // Measure zeros, so that the width depends only on the digit count.
  const texts = endIndices.map(index => "0".repeat(String(toDisplayIndex(axis, index)).length));
  return Math.max(...texts.map(text => context.measureText(text).width));
}

/** @param {Cell} cell */
function cellToCanvas(cell) {
  const { x, y } = cellToWorld(cell);
  const { cellArea, cellPitchPx, viewport } = state;
  return {
    x: cellArea.x + (x - viewport.box.x) * cellPitchPx,
    y: cellArea.y + (y - viewport.box.y) * cellPitchPx,
  };
}

/** @param {Point} point */
function canvasToWorld({ x, y }) {
  const { cellArea, cellPitchPx, viewport } = state;
  return {
    x: viewport.box.x + (x - cellArea.x) / cellPitchPx,
    y: viewport.box.y + (y - cellArea.y) / cellPitchPx,
  };
}

/** @param {Cell} cell */
const isCellVisible = cell => isInsideBox(cellToCanvas(cell), state.cellArea);

/**
 * Return the range of integers within `radius` of `centre`.
 * @param {number} centre
 * @param {number} radius
 * @param {number} [count] On a finite grid, limits the range to 0 to `count` - 1.
 */
function getIndexRange(centre, radius, count) {
  const first = Math.ceil(centre - radius);
  const last = Math.floor(centre + radius);
  if (count === undefined) return { first, last };
  return { first: Math.max(first, 0), last: Math.min(last, count - 1) };
}

/**
 * Return the range of rows whose centres are visible.
 * @param {number} margin Extra rows at each end.
 */
function getVisibleRows(margin) {
  const radius = state.cellArea.height / ROW_SPACING / state.cellPitchPx / 2 + margin;
  return getIndexRange(state.viewport.box.y / ROW_SPACING, radius, GRID?.height);
}

/**
 * Return the range of columns whose centres are visible in `row`.
 * @param {number} row
 * @param {number} margin Extra columns at each end.
 */
function getVisibleColumns(row, margin) {
  const radius = state.cellArea.width / state.cellPitchPx / 2 + margin;
  return getIndexRange(state.viewport.box.x + ROW_SHEAR * row, radius, GRID?.width);
}
