// Changes the displayed generation by playing, seeking and editing.

// Playback pauses at -g, if it was given.
const PAUSE_GENERATION = pageConfig.lastGeneration > 1 ? pageConfig.lastGeneration : null;

const isSeeking = () => state.targetGeneration !== state.currentSnapshot.generation;
const isRunning = () => state.isPlaying || isSeeking();
const isPlotIncomplete = () =>
  state.latestSnapshot.generation < Math.max(state.plotEndGeneration, state.targetGeneration) &&
  !isAtLimit(state.latestSnapshot);

/**
 * Display `snapshot` without moving the viewport, so that nothing shifts during a stroke.
 * @param {Snapshot} snapshot
 */
function setCurrentSnapshot(snapshot) {
  state.currentSnapshot = snapshot;
  state.currentCells = listCells(snapshot.field);
  state.seekSnapshot = snapshot;
  state.targetGeneration = snapshot.generation;
  state.plotEndGeneration = Math.max(state.plotEndGeneration, snapshot.generation);
}

/**
 * Display `snapshot`, and update the viewport to follow it.
 * @param {Snapshot} snapshot
 */
function followSnapshot(snapshot) {
  setCurrentSnapshot(snapshot);
  updateViewport();
}

function continueSeek() {
  const snapshot = computeBatch(state.targetGeneration, state.seekSnapshot);
  state.seekSnapshot = snapshot;
  // Otherwise the curve would overflow the plot.
  state.plotEndGeneration = Math.max(state.plotEndGeneration, snapshot.generation);
  if (snapshot.generation === state.targetGeneration || isAtLimit(snapshot)) {
    followSnapshot(snapshot);
  }
}

/**
 * Pause, and start a seek to `generation`. Later frames complete a long seek.
 * @param {number} generation
 */
function seekTo(generation) {
  state.isPlaying = state.isPeakRequested = false;
  state.targetGeneration = clamp(generation, 0, pageConfig.maxGeneration);
  continueSeek();
}

/** Seek to the peak, but only once every requested generation has been computed. */
function seekPeak() {
  if (isPlotIncomplete()) state.isPeakRequested = true;
  else seekTo(findPeakGeneration());
}

function pausePlayback() {
  state.isPlaying = state.isPeakRequested = false;
  state.targetGeneration = state.currentSnapshot.generation;
}

/** Play from the current generation or, during a seek, from its target. */
function startPlayback() {
  state.isPlaying = !isAtLimit(state.currentSnapshot);
  state.pendingGenerations = 0;
  state.selectedCell = null; // the pattern will move away from it
}

function togglePlayback() {
  if (isRunning()) pausePlayback();
  else startPlayback();
}

/**
 * Advance by at most one batch, so a pattern too large for the speed plays as fast as it can.
 * @param {number} generationCount
 */
function advancePlayback(generationCount) {
  const { generation } = state.currentSnapshot;
  let target = generation + generationCount;
  if (PAUSE_GENERATION && generation < PAUSE_GENERATION) {
    target = Math.min(target, PAUSE_GENERATION);
  }
  const snapshot = computeBatch(target, state.currentSnapshot);
  followSnapshot(snapshot);
  if (snapshot.generation === PAUSE_GENERATION || isAtLimit(snapshot)) state.isPlaying = false;
}

/** @param {Partial<UndoEntry>} extraState To restore with the edits and the generation. */
function pushUndoEntry(extraState = {}) {
  const { generation } = state.currentSnapshot;
  state.undoStack.push({ edits: state.edits, generation, ...extraState });
}

/** @param {Cell} cell */
function toggleCell(cell) {
  const action = getCellState(state.currentSnapshot.field, cell) === ALIVE ? "off" : "on";
  pausePlayback();
  pushUndoEntry();
  setCurrentSnapshot(addEdit(state.currentSnapshot, action, [encodeCell(cell)]));
  state.selectedCell = cell;
}

/**
 * Add `cells` to the last edit, so that they share its action and its undo entry.
 * @param {Cell[]} cells Not empty.
 */
function extendLastEdit(cells) {
  const lastEdit = state.edits.at(-1);
  // A key press during the stroke may have changed the generation.
  if (lastEdit?.generation !== state.currentSnapshot.generation) return;
  const keys = new Set([...lastEdit.keys, ...cells.map(encodeCell)]);
  if (keys.size === lastEdit.keys.length) return;
  state.edits = state.edits.slice(0, -1);
  setCurrentSnapshot(addEdit(state.currentSnapshot, lastEdit.action, [...keys]));
  state.selectedCell = cells[cells.length - 1];
}

/** @param {UrlState} savedState */
function restoreState({ edits, generation }) {
  replaceEdits(edits);
  followSnapshot(findCachedSnapshot(generation));
  seekTo(generation);
}

function undoLastChange() {
  const entry = state.undoStack.pop();
  if (!entry) return;
  Object.assign(state.viewport, entry.viewport);
  state.plotEndGeneration = entry.plotEndGeneration ?? state.plotEndGeneration;
  restoreState(entry);
}

function clearPattern() {
  pushUndoEntry({ viewport: { ...state.viewport }, plotEndGeneration: state.plotEndGeneration });
  restoreState({ edits: [{ generation: 0, action: "clear", keys: [] }], generation: 0 });
  state.plotEndGeneration = pageConfig.lastGeneration;
  state.selectedCell = null;
  zoomForDrawing();
}

function restoreOriginal() {
  pushUndoEntry();
  resetViewport("follow");
  restoreState({ edits: [], generation: 0 });
  state.plotEndGeneration = Math.max(pageConfig.lastGeneration, state.latestSnapshot.generation);
}

/**
 * Move the selection and keep it visible. With no selection, select the centre cell.
 * @param {number} rowOffset
 * @param {number} colOffset
 */
function moveSelection(rowOffset, colOffset) {
  const cell = state.selectedCell
    ? { row: state.selectedCell.row + rowOffset, col: state.selectedCell.col + colOffset }
    : worldToCell(state.viewport.box);
  if (GRID) {
    cell.row = clamp(cell.row, 0, GRID.height - 1);
    cell.col = clamp(cell.col, 0, GRID.width - 1);
  }
  if (isInBounds(cell)) state.selectedCell = cell;
  if (state.selectedCell && !isCellVisible(state.selectedCell)) centreViewport(state.selectedCell);
}

/** @param {Cell} cell */
function toggleSelection(cell) {
  const isSelected = state.selectedCell && encodeCell(cell) === encodeCell(state.selectedCell);
  state.selectedCell = isInBounds(cell) && !isSelected ? cell : null;
}
