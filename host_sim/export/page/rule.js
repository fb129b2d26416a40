// The only implementation of the rule outside the firmware's core, so a test compares the two.

/**
 * Apply the rule to one cell. Both stepField and explainCell use this.
 * @param {number} cellState
 * @param {number} liveNeighbourCount
 */
function getNextState(cellState, liveNeighbourCount) {
  if (cellState === DEAD) return pageConfig.birth.includes(liveNeighbourCount) ? ALIVE : DEAD;
  if (cellState === ALIVE && pageConfig.survival.includes(liveNeighbourCount)) return ALIVE;
  return (cellState + 1) % pageConfig.stateCount; // dying, or dead after the last state
}

/**
 * Return the neighbours of `cell`. On a tiny toroidal grid the list has duplicates.
 * @param {Cell} cell
 */
function getNeighbours(cell) {
  const neighbours = [];
  for (const [rowOffset, colOffset] of pageConfig.neighbourOffsets) {
    const neighbour = { row: cell.row + rowOffset, col: cell.col + colOffset };
    if (GRID?.wrap) {
      neighbour.row = (neighbour.row + GRID.height) % GRID.height;
      neighbour.col = (neighbour.col + GRID.width) % GRID.width;
    }
    if (isInBounds(neighbour)) neighbours.push(neighbour);
  }
  return neighbours;
}

// Under a B0 rule any cell may change, so it is only allowed on a finite grid.
const IS_B0_RULE = pageConfig.birth.includes(0);

/**
 * Return the live neighbour count, by key, of every cell that may change.
 * @param {Field} field
 */
function countNeighbours(field) {
  /** @type {Map<number, number>} */
  const counts = new Map();
  if (GRID && IS_B0_RULE) {
    for (let row = 0; row < GRID.height; row++) {
      for (let col = 0; col < GRID.width; col++) counts.set(encodeCell({ row, col }), 0);
    }
  }
  for (const [key, cellState] of field) {
    if (!counts.has(key)) counts.set(key, 0);
    if (cellState !== ALIVE) continue;
    for (const neighbour of getNeighbours(decodeCell(key))) {
      const neighbourKey = encodeCell(neighbour);
      counts.set(neighbourKey, (counts.get(neighbourKey) ?? 0) + 1);
    }
  }
  return counts;
}

/**
 * Return the generation that follows `field`.
 * @param {Field} field
 */
function stepField(field) {
  /** @type {Field} */
  const nextField = new Map();
  for (const [key, count] of countNeighbours(field)) {
    const nextState = getNextState(field.get(key) ?? DEAD, count);
    if (nextState !== DEAD) nextField.set(key, nextState);
  }
  return nextField;
}

/**
 * Return the cost of stepping `field`, in cells.
 * @param {Field} field
 */
function getStepCost(field) {
  return GRID && IS_B0_RULE ? GRID.width * GRID.height : field.size;
}
