// The URL fragment stores the generation and the edits. In "#length=21&generation=7&clear=0&
// on=2.0_4.0_5", generation 0 was cleared, and cells 0,4 and 0,5 were set in generation 2.
// `length` is the character count of the edits, and detects a truncated URL.

const GENERATION_REGEX = /^\d+$/;
const CELL_REGEX = /^(-?\d+)_(-?\d+)$/; // a row and a column, such as 3_-1
const HEADER_REGEX = /^#length=(\d+)(&generation=\d*)?/; // #length=21&generation=7

/** @param {string} name */
const isEditAction = name => name === "on" || name === "off" || name === "clear";

/** @param {UrlState} urlState */
function formatFragment({ generation, edits }) {
  let editsText = "";
  for (const edit of edits) {
    const cellTexts = edit.keys.map(decodeCell).map(cell => `${cell.row}_${cell.col}`);
    editsText += `&${edit.action}=${[edit.generation, ...cellTexts].join(".")}`;
  }
  if (!editsText) return `#generation=${generation}`;
  return `#length=${editsText.length}&generation=${generation}${editsText}`;
}

/** @param {string} text */
function parseGeneration(text) {
  if (!GENERATION_REGEX.test(text)) throw new Error("a generation must be a non-negative integer");
  const generation = Number(text);
  if (generation > pageConfig.maxGeneration) {
    const limit = formatInteger(pageConfig.maxGeneration);
    throw new Error(`generation ${generation} exceeds the limit of ${limit}`);
  }
  return generation;
}

/** @param {string} text */
function parseCellKey(text) {
  const match = CELL_REGEX.exec(text);
  if (!match) throw new Error("a cell must have the form row_column, such as 3_5");
  const cell = { row: Number(match[1]), col: Number(match[2]) };
  if (!isInBounds(cell)) throw new Error(`cell ${cell.row}_${cell.col} is outside the grid`);
  return encodeCell(cell);
}

/**
 * Parse `fragment`, or throw an Error that says what is invalid.
 * @param {string} fragment Untrusted, so only numbers are taken from it, even for an error.
 */
function parseFragment(fragment) {
  const [header, lengthText] = HEADER_REGEX.exec(fragment) ?? ["", "0"];
  const expectedLength = Number(lengthText);
  const actualLength = fragment.length - header.length;
  if (actualLength < expectedLength) {
    throw new Error(`the edits are truncated to ${actualLength} of ${expectedLength} characters`);
  }
  /** @type {UrlState} */
  const urlState = { generation: 0, edits: [] };
  for (const [name, value] of new URLSearchParams(fragment.slice(1))) {
    if (name === "generation") {
      urlState.generation = parseGeneration(value);
    } else if (isEditAction(name)) {
      const [generationText, ...cellTexts] = value.split(".");
      const generation = parseGeneration(generationText);
      urlState.edits.push({ generation, action: name, keys: cellTexts.map(parseCellKey) });
    } else if (name !== "length") {
      throw new Error("a parameter must be length, generation, on, off or clear");
    }
  }
  urlState.edits.sort((a, b) => a.generation - b.generation);
  return urlState;
}

/**
 * Return the last fragment in `hash`, since a user may append one to a URL that has one.
 * @param {string} hash
 */
const getLastFragment = hash => `#${hash.split(/#|%23/).at(-1)}`;
