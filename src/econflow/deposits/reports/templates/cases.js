// Draws the charts of a day's page. `series` and `flagged` are as series.py packs them.
function drawStore(holder, name, { series, flagged, unit }, height) {
  const entry = series.stores.find(([store]) => store === name), own = flagged.filter(([store]) => store === name);
  const isFlagged = (date) => own.some(([, dates]) => dates.includes(date));
  if (entry) drawSeries(holder, entry, series.firstDay, unit, { height, isFlagged });
}

// A chart is drawn when it first has a width, and again when that changes.
function onWidth(holder, draw) {
  let width = 0;
  new ResizeObserver(() => holder.clientWidth !== width && ((width = holder.clientWidth), requestAnimationFrame(draw))).observe(holder);
}

function drawCases(charts) {
  for (const holder of document.querySelectorAll(".case .chart")) {
    const draw = () => drawStore(holder, holder.parentNode.dataset.store, charts, 150);
    draw();
    onWidth(holder, draw);
  }
}
