// The population plot. Its viewBox is 100 by 100 units, whatever its size on screen.

const MAX_PLOT_POINTS = 2000;

function findPeakGeneration() {
  let peakGeneration = 0;
  for (const [generation, population] of state.populations.entries()) {
    if (population > state.populations[peakGeneration]) peakGeneration = generation;
  }
  return peakGeneration;
}

function drawPlot() {
  const { populations, plotEndGeneration: end } = state;
  const peakGeneration = findPeakGeneration();
  const maxPopulation = populations[peakGeneration];
  /** @param {number} generation */
  const getX = generation => (100 * generation) / Math.max(1, end);
  /** @param {number} generation */
  const getY = generation => 100 - (100 * populations[generation]) / Math.max(1, maxPopulation);
  /** @param {number} generation */
  const formatVerticalLine = generation => `M${getX(generation)},0v100`;

  const points = [];
  const stride = Math.ceil(populations.length / MAX_PLOT_POINTS);
  for (let generation = 0; generation < populations.length; generation += stride) {
    points.push(`${getX(generation)},${getY(generation)}`);
  }
  const editGenerations = new Set(state.edits.map(edit => edit.generation));
  const editLines = [...editGenerations].filter(value => value <= end).map(formatVerticalLine);
  getElement("population-curve").setAttribute("points", points.join(" "));
  getElement("peak-marker").setAttribute("d", `M${getX(peakGeneration)},${getY(peakGeneration)}h0`);
  getElement("edit-markers").setAttribute("d", editLines.join(""));
  getElement("plot-cursor").setAttribute("d", formatVerticalLine(state.currentSnapshot.generation));
  const title = isPlotIncomplete() ? "Peak so far" : "Peak";
  const peakText = `${title}: ${maxPopulation} at generation ${peakGeneration}`;
  getElement("seek-peak").textContent = peakText;

  getElement("plot-axis").replaceChildren();
  for (let generation = 0; generation <= end; generation += getTickInterval(end / 6)) {
    const tick = document.createElement("span");
    tick.textContent = String(generation);
    tick.style.left = `${getX(generation)}%`;
    if (getX(generation) > 93) tick.className = "last-tick"; // which must not overflow
    getElement("plot-axis").append(tick);
  }
}
