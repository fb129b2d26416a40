// Seeking with the plot, or with the slider below it.

/** @param {PointerEvent} event */
function seekToPointer(event) {
  const { left, width } = getElement("plot").getBoundingClientRect();
  seekTo(Math.round(state.plotEndGeneration * clamp((event.clientX - left) / width, 0, 1)));
}

/**
 * Accept only the mouse. A touch or a pen here is usually a scroll, or has missed a button.
 * @param {PointerEvent} event
 */
function onPlotPointer(event) {
  if (event.pointerType === "mouse" && event.buttons === 1) seekToPointer(event);
}
addHandler(getElement("plot"), "pointerdown", onPlotPointer);
addHandler(getElement("plot"), "pointermove", onPlotPointer);

// A native slider jumps when a touch starts, even if that touch becomes a scroll. So the slider
// handles only keys, and the track around it waits for the direction of the movement.
const sliderTrack = getElement("slider-track");

addHandler(slider, "input", () => seekTo(slider.valueAsNumber));

addHandler(sliderTrack, "pointerdown", event => {
  if (event.button !== 0) return;
  sliderTrack.setPointerCapture(event.pointerId);
  const kind = event.pointerType === "mouse" ? "drag" : "tap"; // a mouse never swipes
  state.sliderGesture = { x: event.clientX, y: event.clientY, kind };
  if (kind === "drag") seekToPointer(event);
});

addHandler(sliderTrack, "pointermove", event => {
  const gesture = state.sliderGesture;
  if (!gesture) return;
  const distanceX = Math.abs(event.clientX - gesture.x);
  const distanceY = Math.abs(event.clientY - gesture.y);
  if (gesture.kind === "drag" || (distanceX >= DRAG_THRESHOLD_CSS_PX && distanceX > distanceY)) {
    gesture.kind = "drag";
    seekToPointer(event);
  } else if (distanceY >= DRAG_THRESHOLD_CSS_PX) {
    state.sliderGesture = null; // it is a scroll
  }
});

addHandler(sliderTrack, "pointerup", event => {
  if (state.sliderGesture?.kind === "tap") seekToPointer(event);
  state.sliderGesture = null;
});

addHandler(sliderTrack, "pointercancel", () => (state.sliderGesture = null));
