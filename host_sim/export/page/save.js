// Saves the pattern, and shows the command that flashes it to a Pico.

/**
 * Derive the name from `content`. A browser renames a second download of the same name, and the
 * command would then flash the first.
 * @param {string} content
 */
function createFileName(content) {
  let checksum = 0;
  for (const character of content) checksum = (checksum * 131 + character.charCodeAt(0)) % 999_983;
  return `life-${checksum}.rle`;
}

/**
 * @param {string} fileName
 * @param {string} content
 */
function downloadFile(fileName, content) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  link.download = fileName;
  link.click();
}

/** @param {Size} size */
const getArea = size => size.width * size.height;

function formatShrinkHint() {
  const [{ width, height }] = [...pageConfig.boards].sort((a, b) => getArea(b) - getArea(a));
  return (
    `To put it on the LEDs, make it ${width}x${height} or smaller and save again. ` +
    "Go to a generation in which it is smaller, or press Draw and switch off the outer cells. " +
    "Fit all shows any that are out of view."
  );
}

/**
 * @param {Size} size The pattern's size, in cells.
 * @param {Board} [board] The first board that it fits.
 */
function formatSizeMessage(size, board) {
  const text = `The picture is ${size.width}x${size.height} cells`;
  if (getArea(size) > pageConfig.maxFileCells) {
    return `${text}, which is more than led-life reads. Golly can open it. ${formatShrinkHint()}`;
  }
  if (!board) return `${text}, which is too large for the built-in boards. ${formatShrinkHint()}`;
  return `${text}. It fits the ${board.width}x${board.height} display of the board ${board.name}.`;
}

/**
 * Prevent a line break at a hyphen, which would make `argument` look like two arguments.
 * @param {string} argument
 */
function createNoWrapSpan(argument) {
  const span = document.createElement("span");
  span.textContent = argument;
  return span;
}

const saveDialog = /** @type {HTMLDialogElement} */ (getElement("save-dialog"));

/** @param {CellWithState[]} cells */
function savePattern(cells) {
  const content = formatRle(cells);
  const fileName = createFileName(content);
  downloadFile(fileName, content);

  const size = getPatternSize(cells);
  const board = pageConfig.boards.find(
    ({ width, height }) => size.width <= width && size.height <= height,
  );
  getElement("file-name").textContent = fileName;
  getElement("size-message").textContent = formatSizeMessage(size, board);
  getElement("flash-instructions").hidden = !board;
  for (const command of saveDialog.querySelectorAll(".command")) {
    const program = command.getAttribute("data-program") ?? "";
    const system = /** @type {"posix" | "windows"} */ (command.getAttribute("data-system"));
    const args = ["flash", "--pattern", fileName, ...(board?.[system] ?? [])];
    const argumentNodes = args.flatMap(argument => [" ", createNoWrapSpan(argument)]);
    command.replaceChildren(createNoWrapSpan(program), ...argumentNodes);
  }
  saveDialog.showModal();
}
