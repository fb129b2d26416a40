// The types that the scripts share. Only tsc reads this file; page.py does not embed it.

/** @typedef {"row" | "col"} Axis */

/** @typedef {{row: number, col: number}} Cell Indices relative to `pageConfig.origin`. */

/** @typedef {Cell & {state: number}} CellWithState */

/** @typedef {Map<number, number>} Field Cell states by cell key. Dead cells are omitted. */

/** @typedef {{top: number, bottom: number, left: number, right: number}} Extent Inclusive. */

/** @typedef {{first: number, last: number}} IndexRange Inclusive; empty if `first` > `last`. */

/** @typedef {{width: number, height: number}} Size */

/** @typedef {{x: number, y: number}} Point Canvas coordinates, in device pixels. */

/** @typedef {{x: number, y: number}} WorldPoint Plane coordinates, in cell widths. */

/** @typedef {{x: number, y: number, width: number, height: number}} Box `x`, `y` is the centre. */

/** @typedef {Readonly<{generation: number, field: Field}>} Snapshot Never mutated. */

/** @typedef {"on" | "off" | "clear"} EditAction */

/** @typedef {{generation: number, action: EditAction, keys: number[]}} Edit */

/** @typedef {{edits: Edit[], generation: number}} UrlState The content of the URL fragment. */

/** @typedef {UrlState & {viewport?: Viewport, plotEndGeneration?: number}} UndoEntry */

/**
 * @typedef {object} Viewport
 * @property {"follow" | "fit" | "manual"} mode "follow" tracks the active cells, "fit" shows all
 *   cells, and "manual" applies once the user has panned or zoomed.
 * @property {Box} box The displayed region, in cell widths.
 * @property {Box} panBounds The limit for the centre of `box`, in cell widths.
 */

/**
 * @typedef {object} AxisLabel
 * @property {number} index The row or column whose number is drawn.
 * @property {number} position The row or column, possibly fractional, that it is drawn beside.
 * @property {string} colourName A CSS custom property, without the "--".
 */

/**
 * @typedef {object} Board
 * @property {string} name
 * @property {number} width In LEDs.
 * @property {number} height In LEDs.
 * @property {string[]} posix The options of `led-life flash`, quoted for a POSIX shell.
 * @property {string[]} windows The same options, quoted for Windows.
 */

/**
 * @typedef {object} EncodedPattern The cells that are not dead, in row-major order.
 * @property {number} top
 * @property {number} left
 * @property {number} width
 * @property {number[]} indexDeltas Each cell's row-major index minus that of the previous cell.
 * @property {number[]} states
 */

/**
 * @typedef {object} PageConfig The JSON that page.py embeds.
 * @property {number[]} birth The live neighbour counts at which a dead cell is born.
 * @property {number[]} survival The live neighbour counts at which a live cell survives.
 * @property {number} stateCount Includes dead and alive.
 * @property {[number, number][]} neighbourOffsets Row and column offsets.
 * @property {boolean} isHexagonal
 * @property {(Size & {wrap: boolean}) | null} grid Null on the infinite plane.
 * @property {Record<Axis, string>} origin The absolute indices of cell 0,0, as decimal strings.
 * @property {number} indexBase The displayed number of absolute index 0: 0 or 1.
 * @property {EncodedPattern} initialPattern
 * @property {number} lastGeneration The value of -g.
 * @property {number} maxGeneration
 * @property {number} maxSteppedCells A field that costs more than this is not stepped.
 * @property {number} maxFileCells The largest bounding box area that led-life reads.
 * @property {string} rleRule The rule and the bounds, in Golly's notation.
 * @property {Board[]} boards In order of preference.
 * @property {Cell} [reportIndices] The row and column that `led-life report` counts.
 * @property {string[]} [reportLabels] The names of the report's six counts.
 */
