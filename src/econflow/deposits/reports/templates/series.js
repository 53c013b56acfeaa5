// Draws one store's days, as packed by series.py. Users' text only ever goes into textContent.
function unpackSeries([, low, step, packed]) {
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  const values = Array.from(new Uint16Array(bytes.buffer), (code) => (code === 65535 ? null : low + code * step));
  const days = values.length / 4;
  const [actual, expected, lower, upper] = [0, 1, 2, 3].map((part) => values.slice(part * days, (part + 1) * days));
  return { actual, expected, lower, upper, zero: step };
}

// The axes of a chart of `days`, with the functions that draw into it. It scales with its holder, as in print.
function drawFrame(holder, { days, values, firstDay, label, caption, height }) {
  const width = Math.max(300, holder.clientWidth), left = 58, right = 12, top = 20, bottom = height - 22;
  const add = (parent, tag, attributes, text) => {
    const node = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
    for (const name in attributes) node.setAttribute(name, attributes[name]);
    if (text !== undefined) node.textContent = text;
    return node;
  };
  holder.replaceChildren();
  const svg = add(holder, "svg", { viewBox: `0 0 ${width} ${height}`, style: "display: block; width: 100%", role: "img", "aria-label": label, "font-size": 12, fill: "#59626f" });
  const min = Math.min(0, ...values), max = Math.max(0, ...values) || Number(min === 0);
  const slot = (width - left - right) / days.length;
  const x = (day) => left + (day - days[0] + 0.5) * slot;
  const y = (value) => bottom - ((value - min) / (max - min)) * (bottom - top);
  const date = (day) => new Date(Date.parse(firstDay) + day * 864e5).toISOString().slice(0, 10);
  const number = (value) => (value === null ? "unknown" : value.toLocaleString("en", { maximumSignificantDigits: 4 }));

  const power = 10 ** Math.floor(Math.log10((max - min) / 4));
  const tick = [1, 2, 5, 10, 20].map((factor) => factor * power).find((size) => (max - min) / size <= height / 50);
  for (let index = Math.ceil(min / tick); index * tick <= max; index++) {
    add(svg, "line", { x1: left, x2: width - right, y1: y(index * tick), y2: y(index * tick), stroke: "#dde1e6" });
    add(svg, "text", { x: left - 6, y: y(index * tick) + 4, "text-anchor": "end" }, number(index * tick + 0));
  }
  add(svg, "text", { x: 0, y: 11 }, caption);
  const every = 7 * Math.ceil(110 / slot / 7);
  for (let day = days.at(-1); day >= days[0]; day -= every) {
    add(svg, "text", { x: Math.min(x(day), width - 36), y: height - 5, "text-anchor": "middle" }, date(day));
  }
  const path = (segments, attributes) => add(svg, "path", { d: segments.join(""), fill: "none", ...attributes });
  return { svg, add, path, x, y, slot, date, number };
}

function drawSeries(holder, entry, firstDay, unit, { lastDays = Infinity, height = 250, isFlagged = () => false } = {}) {
  const { actual, expected, lower, upper, zero } = unpackSeries(entry);
  const days = [...actual.keys()].slice(-lastDays);
  const due = (day) => upper[day] !== null && (Math.abs(actual[day]) > zero || Math.abs(expected[day]) > Math.abs(lower[day]) / 2);
  const values = days.flatMap((day) => [actual[day], expected[day], ...(due(day) ? [lower[day], upper[day]] : [])]);
  const frame = { days, values, firstDay, label: `Deposits of ${entry[0]}`, caption: `${unit} a day`, height };
  const { svg, add, path, x, y, slot, date, number } = drawFrame(holder, frame);
  path(days.filter(due).map((day) => `M${x(day)},${y(lower[day])}V${y(upper[day])}`), { stroke: "#bcdcf0", "stroke-width": slot * 0.8 });
  const predicted = days.filter((day) => expected[day] !== null);
  path(predicted.map((day) => `M${x(day) - slot * 0.4},${y(expected[day])}h${slot * 0.8}`), { stroke: "#0072b2", "stroke-width": 2 });
  for (const day of days.filter((day) => actual[day] !== null)) {
    const marked = isFlagged(date(day)), radius = marked ? 4.5 : Math.min(3, 1 + slot / 5);
    const dot = add(svg, "circle", { cx: x(day), cy: y(actual[day]), r: radius, fill: marked ? "#d55e00" : "#1a202c", stroke: marked ? "#1a202c" : "none" });
    const value = Math.abs(actual[day]) > zero ? number(actual[day]) : "no deposit";
    add(dot, "title", {}, `${date(day)}: ${value}, expected ${number(expected[day])}`);
  }
}
