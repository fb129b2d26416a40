// Formats cells as an RLE file, as `led-life run --format rle` does.

const MAX_LINE_LENGTH = 70;

/**
 * Return b or o; or, with more than two states, a dot, A to X, pA to pX, qA and so on.
 * @param {number} cellState
 */
function getRleSymbol(cellState) {
  if (pageConfig.stateCount === 2) return cellState === DEAD ? "b" : "o";
  if (cellState === DEAD) return ".";
  const prefix = ["", ..."pqrstuvwxy"][Math.floor((cellState - 1) / 24)];
  return prefix + "ABCDEFGHIJKLMNOPQRSTUVWX"[(cellState - 1) % 24];
}

/**
 * Return the run-length encoding of `cells`, starting at the top left of `extent`.
 * @param {CellWithState[]} cells
 * @param {Extent} extent
 */
function encodeRuns(cells, { top, left }) {
  /** @type {{symbol: string, count: number}[]} */
  const runs = [];
  /** @type {(symbol: string, count: number) => void} */
  const appendRun = (symbol, count) => {
    const lastRun = runs.at(-1);
    if (lastRun?.symbol === symbol) lastRun.count += count;
    else if (count) runs.push({ symbol, count });
  };
  let row = top;
  let col = left;
  for (const cell of [...cells].sort((a, b) => encodeCell(a) - encodeCell(b))) {
    if (cell.row > row) {
      appendRun("$", cell.row - row); // $ ends a row
      row = cell.row;
      col = left;
    }
    appendRun(getRleSymbol(DEAD), cell.col - col);
    appendRun(getRleSymbol(cell.state), 1);
    col = cell.col + 1;
  }
  appendRun("!", 1);
  return runs;
}

/** @param {Cell[]} cells */
function getPatternSize(cells) {
  const { top, bottom, left, right } = getExtent(cells);
  return { width: right - left + 1, height: bottom - top + 1 };
}

/** @param {CellWithState[]} cells */
function formatRle(cells) {
  const extent = getExtent(cells);
  const { width, height } = getPatternSize(cells);
  // Golly's origin is the centre of a finite grid.
  const x = toAbsoluteIndex("col", extent.left - Math.floor((GRID?.width ?? 0) / 2));
  const y = toAbsoluteIndex("row", extent.top - Math.floor((GRID?.height ?? 0) / 2));
  const header = `#CXRLE Pos=${x},${y}\nx = ${width}, y = ${height}, rule = ${pageConfig.rleRule}`;

  const lines = [""];
  for (const { symbol, count } of encodeRuns(cells, extent)) {
    const text = count > 1 ? count + symbol : symbol;
    if (lines[lines.length - 1].length + text.length > MAX_LINE_LENGTH) lines.push("");
    lines[lines.length - 1] += text;
  }
  return [header, ...lines].join("\n") + "\n";
}
