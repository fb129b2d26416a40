// All of the page's mutable state.

/** @type {Snapshot} */
const INITIAL_SNAPSHOT = { generation: 0, field: INITIAL_FIELD };
const EMPTY_BOX = { x: 0, y: 0, width: 0, height: 0 }; // a placeholder until the first render

const state = {
  /** @type {Edit[]} The user's edits, sorted by generation. Replaced, never mutated. */
  edits: [],
  /** The highest generation computed so far. */
  latestSnapshot: INITIAL_SNAPSHOT,
  /** @type {number[]} The population of each generation up to `latestSnapshot`. */
  populations: [],
  /** @type {Map<number, Snapshot>} Cached snapshots, by generation. */
  checkpoints: new Map(),
  /** The number of generations between new checkpoints. */
  checkpointInterval: 1,
  /** The total size of `checkpoints`, in cells, including overhead. */
  checkpointCellCount: 0,

  /** The displayed generation. */
  currentSnapshot: INITIAL_SNAPSHOT,
  /** @type {CellWithState[]} The cells of `currentSnapshot`. */
  currentCells: [],
  /** The generation to display. It differs from the current one during a seek. */
  targetGeneration: 0,
  /** The generation that the seek has reached. */
  seekSnapshot: INITIAL_SNAPSHOT,
  /** The generation at the right edge of the plot. */
  plotEndGeneration: pageConfig.lastGeneration,
  /** Whether generations advance with time. */
  isPlaying: false,
  /** Whether to seek to the peak when the plot is complete. */
  isPeakRequested: false,
  /** The fraction of a generation that playback has accumulated but not stepped. */
  pendingGenerations: 0,
  /** @type {Cell | null} The cell that is outlined and explained. */
  selectedCell: null,
  /** Whether the next generation's births and deaths are marked. */
  isPreviewEnabled: false,
  /** Whether a pointer on the grid edits cells. */
  isDrawMode: false,
  /** @type {UndoEntry[]} The state before each change, oldest first. */
  undoStack: [],

  /** @type {Viewport} The displayed region of the plane. */
  viewport: { mode: "follow", box: EMPTY_BOX, panBounds: EMPTY_BOX },
  /** The part of the canvas that contains cells, in device pixels. */
  cellArea: EMPTY_BOX,
  /** The distance between adjacent cells, in device pixels. */
  cellPitchPx: 0,
  /** The font size of the axis labels, in device pixels. */
  labelSizePx: 0,
  /** Whether the next frame must render the page. */
  needsRender: true,
  /** @type {{snapshot: Snapshot, nextField: Field} | null} The last preview computed. */
  nextFieldCache: null,

  /** @type {Map<number, Point>} The last position of each pointer on the grid, by id. */
  pointerPositions: new Map(),
  /** @type {"tap" | "drag" | "stroke" | "pinch"} The grid gesture; it starts as a tap. */
  gesture: "tap",
  /** @type {{x: number, y: number, kind: "tap" | "drag"} | null} Where it began, in CSS px. */
  sliderGesture: null,

  /** The time of the previous animation frame. */
  lastFrameTimeMs: performance.now(),
  /** @type {UrlState} The URL fragment as last read or written. */
  lastUrlState: { edits: [], generation: 0 },
  /** The time at which the URL fragment was last written. */
  lastUrlWriteTimeMs: -Infinity,
  /** The error from parsing the URL fragment, or "". */
  urlErrorMessage: "",
};
