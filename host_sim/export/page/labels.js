// The axis labels: row and column numbers.

/**
 * Label the report's index and the first, then every index, or every 2nd, 5th and so on.
 * @param {Axis} axis
 * @param {IndexRange} range
 * @param {number} minSpacing In rows or columns.
 */
function selectLabels(axis, { first, last }, minSpacing) {
  /** @type {AxisLabel[]} */
  const labels = [];
  /** @type {(index: number, colourName: string, position?: number) => void} */
  const tryAddLabel = (index, colourName, position = index) => {
    const overlaps = labels.some(other => Math.abs(other.position - position) < minSpacing - 0.001);
    if (!overlaps) labels.push({ index, position, colourName });
  };
  if (first > last) return labels;

  const reportIndex = pageConfig.reportIndices?.[axis];
  let firstPosition = first;
  if (reportIndex !== undefined && reportIndex >= first && reportIndex <= last) {
    tryAddLabel(reportIndex, "highlight");
    firstPosition = Math.min(first, reportIndex - minSpacing); // shifted to avoid an overlap
  }
  if (reportIndex !== first) tryAddLabel(first, "muted", firstPosition);

  const interval = getTickInterval(minSpacing);
  const start = first - Number(toDisplayIndex(axis, first) % BigInt(interval));
  for (let index = start; index <= last; index += interval) {
    if (index > first) tryAddLabel(index, "muted");
  }
  return labels;
}

/** Return the rows, possibly fractional, in which the column labels are drawn. */
function getHeaderRows() {
  const halfRowCount = state.cellArea.height / 2 / state.cellPitchPx / ROW_SPACING;
  const viewportTop = state.viewport.box.y / ROW_SPACING - halfRowCount;
  const viewportBottom = state.viewport.box.y / ROW_SPACING + halfRowCount;
  const gap = state.labelSizePx / state.cellPitchPx / ROW_SPACING;
  if (HAS_BOTTOM_LABELS) return [viewportTop - gap, viewportBottom + gap];
  // Above the top of the grid or of the viewport, whichever is lower.
  const gridTop = GRID ? -0.5 / ROW_SPACING ** 2 : -Infinity;
  return [Math.max(viewportTop, gridTop) - gap];
}

function getRowLabels() {
  const minSpacing = (1.2 * state.labelSizePx) / state.cellPitchPx / ROW_SPACING;
  return selectLabels("row", getVisibleRows(0), minSpacing);
}

/** @param {number} headerRow */
function getColumnLabels(headerRow) {
  const row = GRID ? getVisibleRows(0).first : headerRow;
  const minSpacing = (measureLabelWidth("col") + state.labelSizePx / 3) / state.cellPitchPx;
  return selectLabels("col", getVisibleColumns(row, 0), minSpacing);
}

function drawLabels() {
  context.textBaseline = "middle";
  context.textAlign = "right";
  for (const { index, position, colourName } of getRowLabels()) {
    const { x, y } = cellToCanvas({ row: position, col: 0 });
    const areaLeft = state.cellArea.x - state.cellArea.width / 2;
    const left = GRID ? Math.max(areaLeft, x - state.cellPitchPx / 2) : areaLeft;
    context.fillStyle = getColour(colourName);
    context.fillText(String(toDisplayIndex("row", index)), left - state.labelSizePx / 2, y);
  }
  context.textAlign = "center";
  for (const row of getHeaderRows()) {
    for (const { index, position, colourName } of getColumnLabels(row)) {
      const { x, y } = cellToCanvas({ row, col: position });
      context.fillStyle = getColour(colourName);
      context.fillText(String(toDisplayIndex("col", index)), x, y);
    }
  }
}

/** Draw a line from each label along its column, since hexagonal columns are slanted. */
function drawColumnGuides() {
  const rows = getVisibleRows(1);
  context.strokeStyle = getColour("guide");
  context.lineWidth = Math.max(devicePixelRatio, state.cellPitchPx / 14);
  context.beginPath();
  for (const { index } of getHeaderRows().flatMap(getColumnLabels)) {
    const top = cellToCanvas({ row: rows.first - 0.7, col: index });
    const bottom = cellToCanvas({ row: rows.last, col: index });
    context.moveTo(top.x, top.y);
    context.lineTo(bottom.x, bottom.y);
  }
  context.stroke();
}
