// Describes the next state of one cell, and the reason for it.

/**
 * @param {number} cellState
 * @param {number} nextState
 */
function describeTransition(cellState, nextState) {
  if (cellState === DEAD) return nextState === ALIVE ? "so it is born" : "so it stays dead";
  if (cellState !== ALIVE) {
    return nextState === DEAD ? "but it will be dead anyway" : "but it goes on dying anyway";
  }
  if (nextState === ALIVE) return "so it survives";
  return nextState === DEAD ? "so it dies" : "so it starts dying";
}

/**
 * Count the neighbours of `cell` that lie across an edge of a toroidal grid.
 * @param {Cell} cell
 */
function countWrappedNeighbours(cell) {
  if (!GRID?.wrap) return 0;
  const unwrappedCells = pageConfig.neighbourOffsets.map(([rowOffset, colOffset]) => ({
    row: cell.row + rowOffset,
    col: cell.col + colOffset,
  }));
  return unwrappedCells.filter(neighbour => !isInBounds(neighbour)).length;
}

/** @param {number} count */
const formatVerb = count => (count === 1 ? "is" : "are");

/**
 * @param {Cell} cell
 * @param {Snapshot} snapshot
 */
function explainCell(cell, { generation, field }) {
  const neighbours = getNeighbours(cell);
  const liveCount = neighbours.filter(other => getCellState(field, other) === ALIVE).length;
  const cellState = getCellState(field, cell);
  const stateName = ["dead", "alive"][cellState] ?? "dying";
  const nextState = getNextState(cellState, liveCount);
  const nextField = new Map([[encodeCell(cell), nextState]]);
  const drawnState = getCellState(createSnapshot(generation + 1, nextField).field, cell);
  let transition = describeTransition(cellState, nextState);
  if (drawnState !== nextState) {
    transition = `but the next generation's drawing switches it ${drawnState ? "on" : "off"}`;
  }
  const wrappedCount = countWrappedNeighbours(cell);

  let text =
    `Row ${toDisplayIndex("row", cell.row)}, column ${toDisplayIndex("col", cell.col)} ` +
    `is ${stateName}. ${liveCount} of its ${neighbours.length} neighbours ` +
    `${formatVerb(liveCount)} alive, ${transition}.`;
  if (wrappedCount) {
    text += ` The edges wrap, so ${wrappedCount} ${formatVerb(wrappedCount)} on the far side.`;
  }
  return text;
}
