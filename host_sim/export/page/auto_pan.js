// Moves the viewport to follow a pattern.

const INITIAL_CELLS = listCells(INITIAL_FIELD);
const INITIAL_BOX = getBoundingBox(INITIAL_CELLS.length ? INITIAL_CELLS : [ORIGIN]);
const MAX_DRAWABLE_SIDE = 32; // cells
const ESCAPE_GENERATIONS = 12; // in this time a spaceship vacates every cell that it occupied

/**
 * Return `cells` without the spaceships that have left their starting region.
 * @param {number} generation
 * @param {Cell[]} cells
 */
function excludeEscapedCells(generation, cells) {
  const lastEdit = state.edits.findLast(edit => edit.generation <= generation);
  const earlierField = findCachedSnapshot(Math.max(0, generation - ESCAPE_GENERATIONS)).field;
  const isHistoryTooShort = generation < ESCAPE_GENERATIONS + (lastEdit?.generation ?? 0);
  if (isHistoryTooShort) return cells;

  const editedCells = state.edits.flatMap(edit => edit.keys).map(decodeCell);
  const startBoxes = [INITIAL_BOX];
  if (editedCells.length) startBoxes.push(getBoundingBox(editedCells));
  /** @param {Cell} cell */
  const isInStartBox = cell => startBoxes.some(box => isInsideBox(cellToWorld(cell), box));
  const remainingCells = cells.filter(
    cell => isInStartBox(cell) || getCellState(earlierField, cell) !== DEAD,
  );
  return remainingCells.length ? remainingCells : cells;
}

/**
 * Return the subset of `cells` that the viewport should follow.
 * @param {number} generation
 * @param {Cell[]} cells
 */
function findActiveCells(generation, cells) {
  const remainingCells = excludeEscapedCells(generation, cells);
  let box = expandBox(getBoundingBox(remainingCells), 12);
  const isSparse = getLongestSide(box) > 88 + 2 * remainingCells.length;
  if (isSparse) {
    // They do not all fit at a legible scale, so follow those nearest the top left.
    /** @param {Cell} cell */
    const getRank = cell => cell.row + 2 * cell.col;
    const topLeftCell = remainingCells.reduce((a, b) => (getRank(a) <= getRank(b) ? a : b));
    box = expandBox(getBoundingBox([topLeftCell]), 32);
  }
  return cells.filter(cell => isInsideBox(cellToWorld(cell), box));
}

/** @param {Box} box */
function clampToGrid(box) {
  if (!GRID_BOX) return box;
  const width = Math.min(box.width, GRID_BOX.width);
  const height = Math.min(box.height, GRID_BOX.height);
  const slackX = (GRID_BOX.width - width) / 2;
  const slackY = (GRID_BOX.height - height) / 2;
  if (!slackX && !slackY) return GRID_BOX;
  const x = clamp(box.x, GRID_BOX.x - slackX, GRID_BOX.x + slackX);
  const y = clamp(box.y, GRID_BOX.y - slackY, GRID_BOX.y + slackY);
  return { x, y, width, height };
}

/**
 * Return `box` with a margin for the pattern to move in.
 * @param {Box} box
 */
const addFollowMargin = box =>
  clampToGrid(expandBox(box, FOLLOW_MARGIN + getLongestSide(box) / 40));

/** Move the viewport only when necessary, so that the pattern's own motion is visible. */
function updateViewport() {
  const { viewport, currentSnapshot, currentCells: cells } = state;
  if (!GRID) {
    const contentBox = getBoundingBox([ORIGIN, ...cells]);
    viewport.panBounds = expandBox(contentBox, getLongestSide(contentBox) / 2 + 4 * FOLLOW_MARGIN);
  }
  if (viewport.mode === "manual") return;
  if (GRID_BOX && (IS_AUTO_PAN_DISABLED || viewport.mode === "fit")) {
    viewport.box = GRID_BOX;
    return;
  }
  if (!cells.length) return;

  const targetBox = getBoundingBox(
    viewport.mode === "fit" ? cells : findActiveCells(currentSnapshot.generation, cells),
  );
  const paddedBox = addFollowMargin(targetBox);
  const isTooWide = getViewportSide() > 1.4 * getLongestSide(paddedBox);
  if (isTooWide || !isInsideBox(targetBox, viewport.box)) viewport.box = paddedBox;
}

/** Zoom in until one cell is large enough for a touch target. */
function zoomForDrawing() {
  const isSmallGrid = GRID_BOX && getLongestSide(GRID_BOX) <= MAX_DRAWABLE_SIDE;
  const centreBox = { ...INITIAL_BOX, width: 1, height: 1 };
  state.viewport.mode = "follow";
  state.viewport.box = isSmallGrid ? GRID_BOX : addFollowMargin(centreBox);
}

/**
 * Discard the user's zoom and pan.
 * @param {"follow" | "fit"} mode
 */
function resetViewport(mode) {
  state.viewport.mode = mode;
  state.viewport.box = addFollowMargin(INITIAL_BOX);
}
