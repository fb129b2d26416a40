// Renders the state: the grid, the status texts, the controls and the report's counts.

const slider = /** @type {HTMLInputElement} */ (getElement("slider"));

/**
 * Return the counts in the order of `pageConfig.reportLabels`. Dying cells count as dead.
 * @param {Cell} reportIndices
 * @param {Size} grid
 */
function getReportCounts({ row, col }, { width, height }) {
  const liveCells = state.currentCells.filter(cell => cell.state === ALIVE);
  const liveInRow = liveCells.filter(cell => cell.row === row).length;
  const liveInCol = liveCells.filter(cell => cell.col === col).length;
  const deadCount = width * height - liveCells.length;
  return [liveInRow, width - liveInRow, liveInCol, height - liveInCol, liveCells.length, deadCount];
}

function renderReportCounts() {
  const { reportIndices, reportLabels } = pageConfig;
  if (!GRID || !reportIndices || !reportLabels) return;
  const counts = getReportCounts(reportIndices, GRID);
  getElement("report-counts").replaceChildren();
  for (const [index, label] of reportLabels.entries()) {
    const term = document.createElement("dt");
    const value = document.createElement("dd");
    term.textContent = label;
    value.textContent = String(counts[index]);
    getElement("report-counts").append(term, value);
  }
}

/** Return whether the last change, in the displayed generation, discarded the edits after it. */
function hasDroppedLaterEdits() {
  const { generation } = state.currentSnapshot;
  const previous = state.undoStack.at(-1);
  /** @param {Edit} edit */
  const isLater = edit => edit.generation > generation;
  if (previous?.generation !== generation) return false;
  return previous.edits.some(isLater) && !state.edits.some(isLater);
}

function formatNotice() {
  const { currentSnapshot, seekSnapshot, targetGeneration, urlErrorMessage } = state;
  if (urlErrorMessage) return `Invalid URL: ${urlErrorMessage}.`;
  if (isSeeking()) {
    return `Computing generation ${targetGeneration}: now at ${seekSnapshot.generation}.`;
  }
  if (hasDroppedLaterEdits()) return "Your later drawing was removed. Undo brings it back.";
  if (exceedsCellLimit(currentSnapshot.field)) {
    const limit = formatInteger(pageConfig.maxSteppedCells);
    return `It stops here: the page steps at most ${limit} cells.`;
  }
  if (isAtLimit(currentSnapshot)) {
    return `It stops here: the page goes to generation ${formatInteger(pageConfig.maxGeneration)}.`;
  }
  return "";
}

function formatHint() {
  const { generation, field } = state.currentSnapshot;
  let text = "Choose a cell to see what happens to it, and why.";
  if (state.selectedCell) text = explainCell(state.selectedCell, state.currentSnapshot);
  else if (state.isDrawMode) text = "Click, tap or drag to switch cells on and off.";
  else if (!field.size && !generation) text = "The grid is empty. Press Draw, and then add cells.";
  else if (generation === PAUSE_GENERATION && !state.isPlaying) text += " Play or Step runs on.";
  const hiddenCount = state.currentCells.filter(
    cell => cell.state === ALIVE && !isCellVisible(cell),
  ).length;
  if (hiddenCount) {
    text += ` ${hiddenCount} live ${hiddenCount === 1 ? "cell is" : "cells are"} out of view.`;
  }
  return text;
}

function renderTexts() {
  const { generation, field } = state.currentSnapshot;
  const population = state.populations[generation];
  const valuesById = {
    generation,
    population,
    "dying-count": field.size - population,
    "toggle-playback": isRunning() ? "Pause" : "Play",
    "toggle-fit": state.viewport.mode === "fit" && !IS_AUTO_PAN_DISABLED ? "Follow" : "Fit all",
    notice: formatNotice(),
    hint: formatHint(),
  };
  // A screen reader should not announce every generation during playback.
  getElement("messages").ariaLive = isRunning() ? "off" : "polite";
  for (const [id, value] of Object.entries(valuesById)) {
    if (getElement(id).textContent !== String(value)) getElement(id).textContent = String(value);
  }
}

/** @param {string} action A key of ACTIONS. */
function isActionEnabled(action) {
  const snapshot = state.currentSnapshot;
  switch (action) {
    case "step-back":
      return state.targetGeneration > 0;
    case "toggle-playback":
      return isSeeking() || !isAtLimit(snapshot);
    case "step-forward":
      return !isAtLimit(snapshot);
    case "toggle-preview":
      return !exceedsCellLimit(snapshot.field);
    case "undo":
      return state.undoStack.length > 0;
    case "clear":
      return snapshot.field.size > 0 || snapshot.generation > 0;
    case "save":
      return snapshot.field.size > 0;
    case "restore-original":
      return state.edits.length > 0;
    case "toggle-fit":
      return !IS_AUTO_PAN_DISABLED || !isWholeGridVisible();
    case "zoom-in":
      return canZoomIn();
    case "zoom-out":
      return canZoomOut();
    default:
      return true;
  }
}

function renderControls() {
  // Not `disabled`, which would remove the focus and so change what Space does.
  for (const button of document.querySelectorAll("aside button")) {
    button.setAttribute("aria-disabled", String(!isActionEnabled(button.id)));
  }
  getElement("toggle-preview").setAttribute("aria-checked", String(state.isPreviewEnabled));
  getElement("toggle-draw").setAttribute("aria-checked", String(state.isDrawMode));
  slider.max = String(state.plotEndGeneration);
  slider.value = String(state.currentSnapshot.generation);
  // A swipe scrolls the page unless it draws or pans.
  const capturesSwipes = state.isDrawMode || state.viewport.mode === "manual";
  canvas.style.touchAction = capturesSwipes ? "none" : "pan-y";
  canvas.classList.toggle("draw-mode", state.isDrawMode);
}

/** Return the next generation's field, cached so that a pan or zoom does not recompute it. */
function getNextField() {
  const snapshot = state.currentSnapshot;
  if (state.nextFieldCache?.snapshot !== snapshot) {
    state.nextFieldCache = { snapshot, nextField: stepField(snapshot.field) };
  }
  return state.nextFieldCache.nextField;
}

function renderPage() {
  const hasPreview = state.isPreviewEnabled && isActionEnabled("toggle-preview");
  drawGrid(hasPreview ? getNextField() : null);
  renderTexts();
  renderControls();
  renderReportCounts();
  state.needsRender = false;
}
