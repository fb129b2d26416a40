// Draws one generation as LEDs, with its overlays.

const MIN_SHAPED_PITCH_PX = 5; // a smaller LED is drawn as a square

/**
 * Set the path of `target` to a disc or a hexagon.
 * @param {CanvasRenderingContext2D} target
 * @param {Point} centre
 * @param {number} sizePx
 */
function traceLed(target, { x, y }, sizePx) {
  target.beginPath();
  if (pageConfig.isHexagonal) {
    for (let vertex = 0; vertex < 6; vertex++) {
      const angle = (vertex * Math.PI) / 3;
      target.lineTo(x + 0.53 * sizePx * Math.sin(angle), y + 0.53 * sizePx * Math.cos(angle));
    }
  } else {
    target.arc(x, y, 0.42 * sizePx, 0, 2 * Math.PI);
  }
  target.closePath();
}

/**
 * @param {Point} centre
 * @param {number} sizePx
 */
function drawLed(centre, sizePx) {
  if (state.cellPitchPx >= MIN_SHAPED_PITCH_PX) {
    traceLed(context, centre, sizePx);
    context.fill();
  } else {
    const side = Math.max(sizePx, 1.5 * devicePixelRatio); // so that it stays visible
    context.fillRect(centre.x - side / 2, centre.y - side / 2, side, side);
  }
}

/**
 * Return the `cells` that are at least partly visible.
 * @template {Cell} T
 * @param {T[]} cells
 */
function filterVisibleCells(cells) {
  const paddedArea = expandBox(state.cellArea, state.cellPitchPx);
  return cells.filter(cell => isInsideBox(cellToCanvas(cell), paddedArea));
}

/** Return a fill that tiles one unlit LED. A tile is two cells high, for a hexagon's vertices. */
function createUnlitPattern() {
  const side = Math.ceil(state.cellPitchPx);
  const tile = document.createElement("canvas");
  tile.width = side;
  tile.height = 2 * side;
  const tileContext = /** @type {CanvasRenderingContext2D} */ (tile.getContext("2d"));
  tileContext.fillStyle = getColour("unlit");
  traceLed(tileContext, { x: side / 2, y: side }, side);
  tileContext.fill();
  const pattern = /** @type {CanvasPattern} */ (context.createPattern(tile, "repeat"));
  pattern.setTransform(new DOMMatrix().scale(state.cellPitchPx / side));
  return pattern;
}

/** Fill one row at a time, since there may be millions of LEDs. */
function drawUnlitLeds() {
  const pitch = state.cellPitchPx;
  context.fillStyle = pitch >= MIN_SHAPED_PITCH_PX ? createUnlitPattern() : getColour("panel");
  const rows = getVisibleRows(1);
  const rowsPerHalfPixel = Math.ceil(0.5 / pitch);
  for (let row = rows.first; row <= rows.last; row += rowsPerHalfPixel) {
    const columns = getVisibleColumns(row, 1);
    if (columns.first > columns.last) continue;
    const { x, y } = cellToCanvas({ row, col: columns.first });
    context.translate(x - pitch / 2, y - pitch);
    context.fillRect(0, 0, (columns.last - columns.first + 1) * pitch, Math.max(2 * pitch, 2));
    context.resetTransform();
  }
}

/**
 * Fill and outline a band from `startCell` to `endCell`.
 * @param {Cell} startCell
 * @param {Cell} endCell
 * @param {Point} offset From the band's centre line to each side, in device pixels.
 */
function drawBand(startCell, endCell, offset) {
  const start = cellToCanvas(startCell);
  const end = cellToCanvas(endCell);
  context.beginPath();
  context.lineTo(start.x + offset.x, start.y + offset.y);
  context.lineTo(end.x + offset.x, end.y + offset.y);
  context.lineTo(end.x - offset.x, end.y - offset.y);
  context.lineTo(start.x - offset.x, start.y - offset.y);
  context.closePath();
  context.fill();
  context.stroke();
}

/**
 * Highlight the report's row and column. Call it before drawCells, so that it covers no cell.
 * @param {Cell} reportIndices
 * @param {Size} grid
 */
function drawReportBands({ row, col }, { width, height }) {
  context.fillStyle = getColour("highlight-fill");
  context.strokeStyle = getColour("highlight");
  context.lineWidth = Math.max(2 * devicePixelRatio, state.cellPitchPx / 10);
  const halfWidth = Math.max(state.cellPitchPx, 3 * devicePixelRatio) / 2 + context.lineWidth / 4;
  drawBand({ row, col: -0.5 }, { row, col: width - 0.5 }, { x: 0, y: halfWidth });
  drawBand({ row: -0.5, col }, { row: height - 0.5, col }, { x: halfWidth, y: 0 });
}

/**
 * Draw the live and dying `cells`. A dying cell is blue, and shrinks with age.
 * @param {CellWithState[]} cells
 */
function drawCells(cells) {
  context.fillStyle = getColour("dying");
  for (const cell of cells.filter(cell => cell.state !== ALIVE)) {
    const age = (cell.state - 2) / (pageConfig.stateCount - 2); // 0 <= age < 1
    drawLed(cellToCanvas(cell), state.cellPitchPx * (0.65 - 0.4 * age));
  }
  context.fillStyle = getColour("alive");
  for (const cell of cells.filter(cell => cell.state === ALIVE)) {
    drawLed(cellToCanvas(cell), state.cellPitchPx);
  }
}

/**
 * Draw a plus or a cross on each of `cells`, or fill it with `colour` if it is too small.
 * @param {Cell[]} cells
 * @param {string} colour
 * @param {WorldPoint} armOffset From the centre to the end of one arm.
 */
function drawMarkers(cells, colour, armOffset) {
  const pitch = state.cellPitchPx;
  context.fillStyle = colour;
  context.strokeStyle = colour;
  context.lineWidth = pitch / 7;
  const armX = armOffset.x * pitch;
  const armY = armOffset.y * pitch;
  for (const cell of filterVisibleCells(cells)) {
    const { x, y } = cellToCanvas(cell);
    if (pitch < 2 * MIN_SHAPED_PITCH_PX) {
      drawLed({ x, y }, pitch);
      continue;
    }
    context.beginPath();
    context.moveTo(x - armX, y - armY);
    context.lineTo(x + armX, y + armY);
    context.moveTo(x + armY, y - armX);
    context.lineTo(x - armY, y + armX);
    context.stroke();
  }
}

/**
 * Mark the births and deaths between `field` and `nextField`.
 * @param {Field} field
 * @param {Field} nextField
 */
function drawPreview(field, nextField) {
  /** @type {(a: Field, b: Field) => Cell[]} */
  const subtractLiveCells = (a, b) =>
    listCells(a).filter(cell => cell.state === ALIVE && getCellState(b, cell) !== ALIVE);
  drawMarkers(subtractLiveCells(nextField, field), getColour("born"), { x: 0.28, y: 0 });
  drawMarkers(subtractLiveCells(field, nextField), getColour("text"), { x: 0.18, y: 0.18 });
}

/**
 * @param {Cell[]} cells
 * @param {string} colour
 * @param {number} weight A multiplier of the line width.
 */
function drawOutlines(cells, colour, weight) {
  const sizePx = Math.max(state.cellPitchPx, 4 * weight * devicePixelRatio);
  context.strokeStyle = colour;
  context.lineWidth = weight * Math.max(devicePixelRatio, state.cellPitchPx / 16);
  for (const cell of filterVisibleCells(cells)) {
    traceLed(context, cellToCanvas(cell), sizePx);
    context.stroke();
  }
}

/** @param {Field | null} nextField The generation to preview, if any. */
function drawGrid(nextField) {
  layOutCanvas();
  const { x, y, width, height } = expandBox(state.cellArea, state.labelSizePx / 4);
  context.save();
  context.rect(x - width / 2, y - height / 2, width, height);
  context.clip(); // so that no cell overlaps the labels

  drawUnlitLeds();
  if (pageConfig.isHexagonal) drawColumnGuides();
  if (GRID && pageConfig.reportIndices) drawReportBands(pageConfig.reportIndices, GRID);
  drawCells(filterVisibleCells(state.currentCells));
  if (nextField) drawPreview(state.currentSnapshot.field, nextField);
  if (state.selectedCell) {
    drawOutlines(getNeighbours(state.selectedCell), getColour("neighbour"), 1);
    drawOutlines([state.selectedCell], getColour("text"), 2);
  }
  context.restore();
  drawLabels();
}
