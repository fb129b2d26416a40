// Initialises the page, and runs one batch of work in each animation frame.

const MAX_FRAME_DURATION_MS = 250; // a hidden tab gets no frames, and must not skip ahead later
const URL_WRITE_INTERVAL_MS = 400; // browsers rate-limit history.replaceState

function loadUrlState() {
  try {
    state.lastUrlState = parseFragment(getLastFragment(location.hash));
    state.urlErrorMessage = "";
  } catch (error) {
    state.lastUrlState = { edits: [], generation: 0 };
    state.urlErrorMessage = /** @type {Error} */ (error).message;
  }
  restoreState(state.lastUrlState);
}

function saveUrlState() {
  const { edits, targetGeneration: generation, lastUrlState } = state;
  if (lastUrlState.edits === edits && lastUrlState.generation === generation) return;
  state.lastUrlWriteTimeMs = performance.now();
  history.replaceState(null, "", formatFragment({ edits, generation }));
  state.lastUrlState = { edits, generation };
  if (state.urlErrorMessage) state.needsRender = true;
  state.urlErrorMessage = "";
}

function onAnimationFrame() {
  requestAnimationFrame(onAnimationFrame);
  const nowMs = performance.now();
  const elapsedSeconds = Math.min(nowMs - state.lastFrameTimeMs, MAX_FRAME_DURATION_MS) / 1000;
  state.lastFrameTimeMs = nowMs;

  if (state.isPlaying && !isSeeking()) {
    state.pendingGenerations += elapsedSeconds * Number(speedSelect.value);
  }
  const wasPlotIncomplete = isPlotIncomplete();
  if (isSeeking()) {
    continueSeek();
    state.needsRender = true;
  } else if (state.isPlaying && state.pendingGenerations >= 1) {
    advancePlayback(Math.floor(state.pendingGenerations));
    state.pendingGenerations %= 1;
    state.needsRender = true;
  } else if (wasPlotIncomplete) {
    computeBatch(state.plotEndGeneration, state.latestSnapshot);
  }
  if (state.isPeakRequested) {
    seekPeak();
    state.needsRender = true;
  }

  if (nowMs - state.lastUrlWriteTimeMs >= URL_WRITE_INTERVAL_MS) saveUrlState();
  if (state.needsRender || wasPlotIncomplete) drawPlot();
  if (state.needsRender) renderPage();
  getElement("plot").setAttribute("aria-busy", String(isSeeking() || isPlotIncomplete()));
}

/** Return the initial speed, in generations per second. */
function getInitialSpeed() {
  if (pageConfig.lastGeneration <= 20) return 2;
  return pageConfig.lastGeneration <= 300 ? 10 : 30;
}

addHandler(window, "hashchange", () => {
  pushUndoEntry({ viewport: { ...state.viewport } });
  resetViewport("follow");
  loadUrlState();
});

// A reload may follow any input, so write the URL immediately. Key repeats are too frequent for
// that, and are written on keyup.
for (const type of ["pointerup", "pointercancel", "click", "keydown", "keyup"]) {
  window.addEventListener(type, event => {
    const isKeyRepeat = event instanceof KeyboardEvent && event.repeat;
    if (!isKeyRepeat) saveUrlState();
  });
}

new ResizeObserver(() => (state.needsRender = true)).observe(canvas);

if (location.protocol === "file:") {
  getElement("share-hint").textContent =
    "To share what you see, send this file, and the end of its address from the #. " +
    "Your friend opens the file, and adds that end to their address.";
}
generationInput.max = String(pageConfig.maxGeneration);
speedSelect.value = String(getInitialSpeed());
getElement("dying-legend").hidden = pageConfig.stateCount === 2;
resetViewport("follow");
loadUrlState();
onAnimationFrame();
