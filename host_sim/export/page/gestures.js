// Mouse and touch input on the grid. One pointer taps or drags, and two pinch.

const DRAG_THRESHOLD_CSS_PX = 8; // a shorter movement is a tap

/**
 * Return the canvas position of `event`, in device pixels.
 * @param {MouseEvent} event
 */
function getEventPoint(event) {
  const { left, top } = canvas.getBoundingClientRect();
  return {
    x: (event.clientX - left) * devicePixelRatio,
    y: (event.clientY - top) * devicePixelRatio,
  };
}

/**
 * Return the cells on a segment. Every pixel is sampled, since a fast stroke skips cells between
 * events. Cell corners are excluded, or a diagonal line would be twice as thick.
 * @param {Point} start
 * @param {Point} end
 */
function findCellsOnSegment(start, end) {
  const cells = [];
  const stepCount = Math.max(1, Math.ceil(getDistance(start, end)));
  for (let step = 0; step <= stepCount; step++) {
    const fraction = step / stepCount;
    const point = {
      x: start.x + (end.x - start.x) * fraction,
      y: start.y + (end.y - start.y) * fraction,
    };
    const worldPoint = canvasToWorld(point);
    const cell = worldToCell(worldPoint);
    const centre = cellToWorld(cell);
    const isInCorner = Math.abs(worldPoint.x - centre.x) + Math.abs(worldPoint.y - centre.y) > 0.5;
    const isStrokeStart = step === 0 && state.gesture !== "stroke";
    const isOnGrid = isInBounds(cell) && isInsideBox(point, state.cellArea);
    if (isOnGrid && (isStrokeStart || !isInCorner)) cells.push(cell);
  }
  return cells;
}

/**
 * Edit the cells on a segment. A stroke's first cell determines whether it sets or clears.
 * @param {Point} start
 * @param {Point} end
 */
function applyStroke(start, end) {
  const cells = findCellsOnSegment(start, end);
  if (!cells.length) return;
  if (state.gesture !== "stroke") toggleCell(cells[0]);
  state.gesture = "stroke";
  extendLastEdit(cells);
}

/**
 * Zoom for one pointer's movement from `start` to `end`.
 * @param {Point} start
 * @param {Point} end
 * @param {Point} anchor The position of the other pointer.
 */
function applyPinch(start, end, anchor) {
  const oldDistance = Math.max(1, getDistance(start, anchor));
  const newDistance = Math.max(1, getDistance(end, anchor));
  zoomViewport(newDistance / oldDistance, canvasToWorld(anchor));
}

addHandler(canvas, "pointerdown", event => {
  if (event.button !== 0) return;
  canvas.setPointerCapture(event.pointerId);
  state.pointerPositions.set(event.pointerId, getEventPoint(event));
  const pointerCount = state.pointerPositions.size;
  if (pointerCount === 2 && state.gesture === "stroke") runAction("undo"); // it began a pinch
  state.gesture = pointerCount === 1 ? "tap" : "pinch";
});

canvas.addEventListener("pointermove", event => {
  const start = state.pointerPositions.get(event.pointerId);
  const end = getEventPoint(event);
  if (!start) return;
  if (state.gesture === "tap") {
    if (getDistance(start, end) < DRAG_THRESHOLD_CSS_PX * devicePixelRatio) return;
    state.gesture = "drag";
  }
  state.pointerPositions.set(event.pointerId, end);

  if (state.gesture === "pinch") {
    const anchor = [...state.pointerPositions.values()].find(point => point !== end);
    if (anchor) applyPinch(start, end, anchor);
  } else if (state.isDrawMode) {
    applyStroke(start, end);
  } else if (event.pointerType !== "touch" || state.viewport.mode === "manual") {
    panViewport((start.x - end.x) / state.cellPitchPx, (start.y - end.y) / state.cellPitchPx);
  }
  state.needsRender = true;
});

addHandler(canvas, "pointerup", event => {
  const point = state.pointerPositions.get(event.pointerId);
  state.pointerPositions.delete(event.pointerId);
  if (!point || state.gesture !== "tap") return;
  if (state.isDrawMode) applyStroke(point, point);
  else toggleSelection(worldToCell(canvasToWorld(point)));
});

addHandler(canvas, "pointercancel", event => state.pointerPositions.delete(event.pointerId));

addHandler(canvas, "wheel", event => {
  event.preventDefault();
  let deltaPx = event.deltaY;
  if (event.deltaMode !== WheelEvent.DOM_DELTA_PIXEL) deltaPx *= 30;
  else if (event.ctrlKey) deltaPx *= 5; // a touchpad pinch sends small deltas with ctrlKey set
  zoomViewport(2 ** (-clamp(deltaPx, -300, 300) / 300), canvasToWorld(getEventPoint(event)));
});
