// Computes any generation incrementally from the initial field and the edits.

const BATCH_CELLS = 10_000; // the browser handles input between batches
const MAX_CHECKPOINT_CELLS = 1_000_000; // in all checkpoints together
const OVERHEAD_CELLS = 10; // the approximate time and memory cost of an empty field

/** @param {(generation: number) => boolean} shouldEvict */
function evictCheckpoints(shouldEvict) {
  for (const { generation, field } of state.checkpoints.values()) {
    if (shouldEvict(generation)) {
      state.checkpoints.delete(generation);
      state.checkpointCellCount -= field.size + OVERHEAD_CELLS;
    }
  }
}

/**
 * Make `snapshot` the latest. Every generation is a checkpoint until the cache is full, then
 * every 2nd, every 4th and so on.
 * @param {Snapshot} snapshot
 */
function appendSnapshot(snapshot) {
  state.latestSnapshot = snapshot;
  state.populations.push(countPopulation(snapshot.field));
  if (snapshot.generation % state.checkpointInterval !== 0) return;
  state.checkpoints.set(snapshot.generation, snapshot);
  state.checkpointCellCount += snapshot.field.size + OVERHEAD_CELLS;
  if (state.checkpointCellCount > MAX_CHECKPOINT_CELLS) {
    state.checkpointInterval *= 2;
    evictCheckpoints(generation => generation % state.checkpointInterval !== 0);
  }
}

/** @param {number} firstGeneration The first generation to discard. */
function truncateTimeline(firstGeneration) {
  evictCheckpoints(generation => generation >= firstGeneration);
  state.populations.length = firstGeneration;
  state.checkpointInterval = 1;
}

/**
 * Return the latest cached snapshot that is not after `maxGeneration`.
 * @param {number} maxGeneration
 */
function findCachedSnapshot(maxGeneration) {
  if (state.latestSnapshot.generation <= maxGeneration) return state.latestSnapshot;
  for (let generation = maxGeneration; ; generation--) {
    const checkpoint = state.checkpoints.get(generation);
    if (checkpoint) return checkpoint;
  }
}

/**
 * @param {Field} field Not mutated.
 * @param {Edit[]} edits
 */
function applyEdits(field, edits) {
  if (!edits.length) return field;
  const editedField = new Map(field);
  for (const { action, keys } of edits) {
    if (action === "clear") editedField.clear();
    for (const key of keys) {
      if (action === "on") editedField.set(key, ALIVE);
      else editedField.delete(key);
    }
  }
  return editedField;
}

/**
 * Apply the edits of `generation` to `uneditedField`.
 * @param {number} generation
 * @param {Field} uneditedField
 */
function createSnapshot(generation, uneditedField) {
  const edits = state.edits.filter(edit => edit.generation === generation);
  return { generation, field: applyEdits(uneditedField, edits) };
}

/** @param {Field} field */
const exceedsCellLimit = field => getStepCost(field) > pageConfig.maxSteppedCells;

/** @param {Snapshot} snapshot */
const isAtLimit = ({ generation, field }) =>
  exceedsCellLimit(field) || generation >= pageConfig.maxGeneration;

/**
 * Step one batch towards `targetGeneration`, and return the snapshot reached.
 * @param {number} targetGeneration
 * @param {Snapshot} resumeFrom The result of the previous batch.
 */
function computeBatch(targetGeneration, resumeFrom) {
  let snapshot = findCachedSnapshot(targetGeneration);
  if (snapshot.generation < resumeFrom.generation && resumeFrom.generation <= targetGeneration) {
    snapshot = resumeFrom;
  }
  let cost = 0;
  while (snapshot.generation < targetGeneration && cost < BATCH_CELLS && !isAtLimit(snapshot)) {
    cost += getStepCost(snapshot.field) + OVERHEAD_CELLS;
    snapshot = createSnapshot(snapshot.generation + 1, stepField(snapshot.field));
    if (snapshot.generation > state.latestSnapshot.generation) appendSnapshot(snapshot);
  }
  return snapshot;
}

/**
 * Return `snapshot` with an edit applied. Later generations and their edits are discarded.
 * @param {Snapshot} snapshot
 * @param {EditAction} action
 * @param {number[]} keys
 */
function addEdit({ generation, field }, action, keys) {
  const edit = { generation, action, keys };
  state.edits = [...state.edits.filter(other => other.generation <= generation), edit];
  truncateTimeline(generation);
  appendSnapshot({ generation, field: applyEdits(field, [edit]) });
  return state.latestSnapshot;
}

/**
 * Return the first generation whose edits differ, or Infinity.
 * @param {Edit[]} oldEdits
 * @param {Edit[]} newEdits
 */
function findDivergence(oldEdits, newEdits) {
  let index = 0;
  while (index < oldEdits.length && oldEdits[index] === newEdits[index]) index++;
  return Math.min(oldEdits[index]?.generation ?? Infinity, newEdits[index]?.generation ?? Infinity);
}

/**
 * Set `state.edits` to `newEdits`, and discard the generations that this invalidates.
 * @param {Edit[]} newEdits
 */
function replaceEdits(newEdits) {
  const firstChangedGeneration = findDivergence(state.edits, newEdits);
  state.edits = newEdits;
  if (firstChangedGeneration === 0) {
    truncateTimeline(0);
    appendSnapshot(createSnapshot(0, INITIAL_FIELD));
  } else {
    state.latestSnapshot = findCachedSnapshot(firstChangedGeneration - 1);
    truncateTimeline(state.latestSnapshot.generation + 1);
  }
}

appendSnapshot(INITIAL_SNAPSHOT);
