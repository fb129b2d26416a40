// The buttons and the key bindings.

const speedSelect = /** @type {HTMLSelectElement} */ (getElement("speed"));
const generationInput = /** @type {HTMLInputElement} */ (getElement("generation-input"));

/**
 * Select the speed option that is `indexOffset` after the current one.
 * @param {number} indexOffset
 */
function changeSpeed(indexOffset) {
  const index = speedSelect.selectedIndex + indexOffset;
  speedSelect.selectedIndex = clamp(index, 0, speedSelect.length - 1);
}

/**
 * Zoom, and centre the viewport on the selected cell, if any.
 * @param {number} factor Above 1 to zoom in.
 */
function zoomOnSelection(factor) {
  zoomViewport(factor);
  if (state.selectedCell) centreViewport(state.selectedCell);
}

function toggleFitMode() {
  resetViewport(state.viewport.mode === "fit" ? "follow" : "fit");
  updateViewport();
}

/**
 * Pan in steps of one eighth of the viewport's longest side.
 * @param {number} stepsX To the right.
 * @param {number} stepsY Downwards.
 */
function panBySteps(stepsX, stepsY) {
  const stepSize = getViewportSide() / 8;
  panViewport(stepsX * stepSize, stepsY * stepSize);
}

function toggleSelectedCell() {
  moveSelection(0, 0);
  if (state.selectedCell) toggleCell(state.selectedCell);
}

/** @type {Record<string, () => void>} A button runs the action that its id names. */
const ACTIONS = {
  "toggle-playback": togglePlayback,
  "step-back": () => seekTo(state.targetGeneration - 1),
  "step-forward": () => seekTo(state.targetGeneration + 1),
  "seek-first": () => seekTo(0),
  "seek-last": () => seekTo(state.plotEndGeneration),
  "seek-peak": seekPeak,
  "focus-input": () => generationInput.focus(),
  "increase-speed": () => changeSpeed(1),
  "decrease-speed": () => changeSpeed(-1),
  "toggle-preview": () => (state.isPreviewEnabled = !state.isPreviewEnabled),
  "select-up": () => moveSelection(-1, 0),
  "select-down": () => moveSelection(1, 0),
  "select-left": () => moveSelection(0, -1),
  "select-right": () => moveSelection(0, 1),
  "clear-selection": () => (state.selectedCell = null),
  "toggle-draw": () => (state.isDrawMode = !state.isDrawMode),
  "toggle-cell": toggleSelectedCell,
  undo: undoLastChange,
  clear: clearPattern,
  "restore-original": restoreOriginal,
  save: () => {
    pausePlayback();
    savePattern(state.currentCells);
  },
  "zoom-in": () => zoomOnSelection(1.5),
  "zoom-out": () => zoomOnSelection(1 / 1.5),
  "toggle-fit": toggleFitMode,
  "pan-up": () => panBySteps(0, -1),
  "pan-down": () => panBySteps(0, 1),
  "pan-left": () => panBySteps(-1, 0),
  "pan-right": () => panBySteps(1, 0),
};

/** @type {Record<string, string>} */
const KEY_BINDINGS = {
  " ": "toggle-playback",
  arrowleft: "step-back",
  arrowright: "step-forward",
  home: "seek-first",
  end: "seek-last",
  p: "seek-peak",
  g: "focus-input",
  ">": "increase-speed",
  ".": "increase-speed",
  "<": "decrease-speed",
  ",": "decrease-speed",
  n: "toggle-preview",
  "shift+arrowup": "select-up",
  "shift+arrowdown": "select-down",
  "shift+arrowleft": "select-left",
  "shift+arrowright": "select-right",
  escape: "clear-selection",
  x: "toggle-cell",
  u: "undo",
  "ctrl+z": "undo",
  "+": "zoom-in",
  "=": "zoom-in",
  i: "zoom-in",
  "-": "zoom-out",
  o: "zoom-out",
  f: "toggle-fit",
  w: "pan-up",
  s: "pan-down",
  a: "pan-left",
  d: "pan-right",
};
const NON_REPEATING_KEYS = [" ", "enter", "n", "f", "x"];
const NUMBER_CHARACTER_REGEX = /^[-+.,]$/; // those that are also key bindings

/** @param {string} action A key of ACTIONS. */
function runAction(action) {
  if (isActionEnabled(action)) ACTIONS[action]();
}

/**
 * Register `handler`, and request a render after each call to it.
 * @template {keyof WindowEventMap} T
 * @param {EventTarget} target
 * @param {T} type
 * @param {(event: WindowEventMap[T]) => void} handler
 */
function addHandler(target, type, handler) {
  target.addEventListener(type, event => {
    handler(/** @type {WindowEventMap[T]} */ (event));
    state.needsRender = true;
  });
}

/** @param {KeyboardEvent} event */
function getKeyName(event) {
  const key = event.key.toLowerCase();
  if (event.altKey) return `alt+${key}`;
  if (event.ctrlKey || event.metaKey) return event.shiftKey ? `ctrl+shift+${key}` : `ctrl+${key}`;
  if (event.shiftKey && key.startsWith("arrow")) return `shift+${key}`;
  return key;
}

/** Remove the focus, so that after another interaction Space does not press the last button. */
function blurActiveControl() {
  const control = /** @type {HTMLElement} */ (document.activeElement);
  if (control.matches("button, #generation-input")) control.blur();
}

addHandler(window, "keydown", event => {
  if (event.key === "Escape") generationInput.value = "";
  const isNumberInput = generationInput.value || NUMBER_CHARACTER_REGEX.test(event.key);
  if (saveDialog.open || (event.target === generationInput && isNumberInput)) return;
  const key = getKeyName(event);
  const pressesButton = key === " " && event.target instanceof HTMLButtonElement; // focused by Tab
  if (event.repeat && NON_REPEATING_KEYS.includes(key)) {
    event.preventDefault();
  } else if (key in KEY_BINDINGS && !pressesButton) {
    event.preventDefault();
    if (!key.startsWith("arrow")) blurActiveControl(); // stepping keeps the position of Tab
    runAction(KEY_BINDINGS[key]);
  }
});

addHandler(generationInput, "change", () => {
  if (!generationInput.reportValidity() || !generationInput.value) return;
  seekTo(generationInput.valueAsNumber);
  generationInput.value = "";
  generationInput.blur();
});

for (const button of document.querySelectorAll("aside button")) {
  addHandler(button, "click", () => {
    const [hasTypedGeneration, wasRunning] = [Boolean(generationInput.value), isRunning()];
    generationInput.blur(); // starts a seek to a typed generation, which Play must not cancel
    if (!hasTypedGeneration || button.id !== "toggle-playback") runAction(button.id);
    else if (!wasRunning) startPlayback();
  });
}

// A click does not focus a button, so that Space still toggles playback.
for (const element of document.querySelectorAll("aside button, canvas, #plot, #slider-track")) {
  element.addEventListener("mousedown", event => {
    event.preventDefault();
    const awaitsClick = element.matches("button") && document.activeElement === generationInput;
    if (!awaitsClick) blurActiveControl();
  });
}
