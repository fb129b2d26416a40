// The displayed region of the plane. Lengths are in cell widths. A Box's x and y are its centre.

// A row of hexagons is offset half a cell to the left of the row above, and interlocks with it.
const ROW_SHEAR = pageConfig.isHexagonal ? 0.5 : 0;
const ROW_SPACING = pageConfig.isHexagonal ? Math.sqrt(3) / 2 : 1;

/** @param {Cell} cell */
const cellToWorld = ({ row, col }) => ({ x: col - ROW_SHEAR * row, y: ROW_SPACING * row });

/**
 * Return the distance between `a` and `b`, in their common unit.
 * @param {Point | WorldPoint} a
 * @param {Point | WorldPoint} b
 */
const getDistance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/**
 * Return the cell whose centre is nearest to `point`.
 * @param {WorldPoint} point
 */
function worldToCell(point) {
  /** @param {number} row */
  const findNearestCell = row => ({ row, col: Math.round(point.x + ROW_SHEAR * row) });
  const above = findNearestCell(Math.floor(point.y / ROW_SPACING));
  const below = findNearestCell(Math.ceil(point.y / ROW_SPACING));
  const isAboveNearer =
    getDistance(cellToWorld(above), point) < getDistance(cellToWorld(below), point);
  return isAboveNearer ? above : below;
}

/** @param {Cell[]} cells Not empty. */
function getBoundingBox(cells) {
  let [left, right, top, bottom] = [Infinity, -Infinity, Infinity, -Infinity];
  for (const cell of cells) {
    const { x, y } = cellToWorld(cell);
    left = Math.min(left, x);
    right = Math.max(right, x);
    top = Math.min(top, y);
    bottom = Math.max(bottom, y);
  }
  return {
    x: (left + right) / 2,
    y: (top + bottom) / 2,
    width: right - left + 1,
    height: bottom - top + 1 / ROW_SPACING,
  };
}

/** @param {Box} box */
const getLongestSide = box => Math.max(box.width, box.height);

/**
 * @param {Box} box
 * @param {number} margin Added on each side, in the unit of `box`.
 */
function expandBox(box, margin) {
  return { x: box.x, y: box.y, width: box.width + 2 * margin, height: box.height + 2 * margin };
}

/**
 * @param {Point & Partial<Size>} inner A point, or a box that must be entirely inside `box`.
 * @param {Box} box
 */
function isInsideBox({ x, y, width = 0, height = 0 }, box) {
  const fitsHorizontally = 2 * Math.abs(x - box.x) + width <= box.width;
  const fitsVertically = 2 * Math.abs(y - box.y) + height <= box.height;
  return fitsHorizontally && fitsVertically;
}

/** @param {Size} grid */
function getGridBox({ width, height }) {
  return getBoundingBox([
    { row: 0, col: 0 },
    { row: 0, col: width - 1 },
    { row: height - 1, col: 0 },
    { row: height - 1, col: width - 1 },
  ]);
}

const ORIGIN = { row: 0, col: 0 };
const GRID_BOX = GRID && getGridBox(GRID);
const MAX_SMALL_GRID_SIDE = 64;
const IS_AUTO_PAN_DISABLED = Boolean(
  pageConfig.reportIndices || (GRID_BOX && getLongestSide(GRID_BOX) <= MAX_SMALL_GRID_SIDE),
);
const FOLLOW_MARGIN = 10; // around a followed pattern
const MIN_VIEWPORT_SIDE = 4; // at maximum zoom

if (GRID_BOX) state.viewport.panBounds = GRID_BOX;

const isWholeGridVisible = () => state.viewport.box === GRID_BOX;

/**
 * Move the viewport within its `panBounds`, and switch it to manual mode.
 * @param {number} deltaX To the right, in cell widths.
 * @param {number} deltaY Downwards, in cell widths.
 */
function panViewport(deltaX, deltaY) {
  if (isWholeGridVisible()) return;
  const { box, panBounds: bounds } = state.viewport;
  const x = clamp(box.x + deltaX, bounds.x - bounds.width / 2, bounds.x + bounds.width / 2);
  const y = clamp(box.y + deltaY, bounds.y - bounds.height / 2, bounds.y + bounds.height / 2);
  state.viewport.box = { ...box, x, y };
  state.viewport.mode = "manual";
}

/** @param {Cell} cell */
function centreViewport(cell) {
  const { x, y } = cellToWorld(cell);
  panViewport(x - state.viewport.box.x, y - state.viewport.box.y);
}

const getViewportSide = () => getLongestSide(state.viewport.box);
const canZoomIn = () => getViewportSide() > MIN_VIEWPORT_SIDE + 0.01;
const canZoomOut = () => getViewportSide() < getLongestSide(state.viewport.panBounds) - 0.01;

/**
 * @param {number} factor Above 1 to zoom in.
 * @param {WorldPoint} anchor The point that keeps its position on the canvas.
 */
function zoomViewport(factor, anchor = state.viewport.box) {
  if (!(factor > 1 ? canZoomIn() : canZoomOut())) return;
  const { x, y, width, height } = state.viewport.box;
  const side = getViewportSide();
  const scale = Math.max(side / factor, Math.min(side, MIN_VIEWPORT_SIDE)) / side;
  state.viewport.box = { x, y, width: width * scale, height: height * scale };
  panViewport((anchor.x - x) * (1 - scale), (anchor.y - y) * (1 - scale));
  if (GRID_BOX && !canZoomOut()) {
    state.viewport.box = GRID_BOX;
    state.viewport.mode = "fit";
  }
}
