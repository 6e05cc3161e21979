// The time warp, the weights and the foot contacts, each with a mark at the player's frame.

const TIME_MARGINS = { left: 96, right: 8, top: 6, bottom: 36 };
const FOOT_ROW = 22;
const NARROWEST = 120; // less leaves no room between the margins

function add(svg, tag, attributes, text = "") {
  const element = svg.appendChild(document.createElementNS(svg.namespaceURI, tag));
  element.textContent = text;
  return place(element, attributes);
}

function place(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

const scale = (low, high, from, to) => (value) => from + ((value - low) / (high - low || 1)) * (to - from);

// Empties the chart, and draws its horizontal axis.
function begin(svg, height, margins, [low, high], ticks, title) {
  svg.replaceChildren();
  svg.style.height = `${height}px`;
  const box = { ...margins, right: svg.clientWidth - margins.right, bottom: height - margins.bottom };
  const x = scale(low, high, box.left, box.right);
  for (const [tick, text] of ticks) add(svg, "text", { x: x(tick), y: box.bottom + 16, "text-anchor": "middle" }, text);
  add(svg, "text", { x: (box.left + box.right) / 2, y: height - 2, "text-anchor": "middle" }, title);
  return { ...box, x };
}

const label = (svg, box, y, text) => add(svg, "text", { x: box.left - 8, y: y + 4, "text-anchor": "end" }, text);

function drawWarp(svg, { warp }) {
  const height = Math.min(0.85 * svg.clientWidth, 400);
  const box = begin(svg, height, { left: 52, right: 8, top: 4, bottom: 38 }, warp.limits[0], warp.ticks[0], "source frame");
  const y = scale(...warp.limits[1], box.bottom, box.top);
  const size = { width: box.right - box.left, height: box.bottom - box.top };
  add(svg, "image", { href: warp.picture, x: box.left, y: box.top, ...size, preserveAspectRatio: "none" });
  for (const [tick, text] of warp.ticks[1]) label(svg, box, y(tick), text);
  add(svg, "text", { transform: `translate(10 ${box.bottom / 2}) rotate(-90)`, "text-anchor": "middle" }, "target frame");
  const points = warp.curve.map(([source, target]) => [box.x(source), y(target)]);
  for (const kind of ["halo", "shape"]) add(svg, "polyline", { class: kind, points: points.join(" ") });
  const dot = add(svg, "circle", { class: "now", r: 6 });
  return (index) => place(dot, { cx: points[warp.places[index]][0], cy: points[warp.places[index]][1] });
}

function overTime(svg, height, charts, frames, seek, draw) {
  const box = begin(svg, height, TIME_MARGINS, [0, charts.count - 1], charts.ticks, "frame of the morph");
  draw(box);
  svg.onclick = ({ clientX }) => {
    const away = frames.map((frame) => Math.abs(svg.getBoundingClientRect().left + box.x(frame) - clientX));
    seek(away.indexOf(Math.min(...away)));
  };
  const line = add(svg, "line", { class: "now", y1: box.top, y2: box.bottom });
  return (index) => place(line, { x1: box.x(frames[index]), x2: box.x(frames[index]) });
}

function drawWeights(svg, box, { weights }) {
  const y = scale(0, 1, box.bottom - 3, box.top + 3);
  for (const [weight, text] of [[0, "source, 0%"], [0.5, "50%"], [1, "target, 100%"]]) {
    add(svg, "line", { class: "rule", x1: box.left, x2: box.right, y1: y(weight), y2: y(weight) });
    label(svg, box, y(weight), text);
  }
  ["shape", "motion"].forEach((kind, column) => {
    add(svg, "polyline", { class: kind, points: weights.map((row) => [box.x(row[0]), y(row[1 + column])]).join(" ") });
  });
}

function drawContacts(svg, box, { feet, count }) {
  const x = (frame) => box.x(Math.max(0, Math.min(frame - 0.5, count - 1)));
  feet.forEach(({ name, spans }, row) => {
    const y = box.top + (row + 0.5) * FOOT_ROW;
    label(svg, box, y, name);
    add(svg, "line", { class: "rule", x1: box.left, x2: box.right, y1: y, y2: y });
    for (const [first, end] of spans) {
      add(svg, "rect", { class: "contact", x: x(first), y: y - 6, width: Math.max(x(end) - x(first), 1), height: 12, rx: 3 });
    }
  });
}

export function showScale(element, stops, low, high) {
  const [first, bar, last] = element.children;
  [first.textContent, last.textContent] = [low, high];
  bar.style.background = `linear-gradient(to right, ${stops.map((color) => `rgb(${color})`)})`;
}

// Returns the function that moves the marks. A click on a chart over time calls `seek`.
export function drawCharts({ charts, frames, scales }, seek) {
  const [warp, weights, contacts] = ["warp", "weights", "contacts"].map((id) => document.getElementById(id));
  showScale(document.getElementById("cost-scale"), scales.cost, ...charts.warp.scale.map((cost) => cost.toFixed(1)));
  const walks = charts.feet.some(({ spans }) => spans.length);
  if (!walks) document.getElementById("contacts-text").textContent = "No foot of the morph rests on the ground.";

  let marks = [];
  let shown = 0;
  const mark = (index) => {
    shown = index;
    for (const move of marks) move(index);
  };
  let width;
  new ResizeObserver(() => {
    if (warp.clientWidth === width || warp.clientWidth < NARROWEST) return;
    width = warp.clientWidth;
    const rows = FOOT_ROW * charts.feet.length + TIME_MARGINS.top + TIME_MARGINS.bottom;
    marks = [
      drawWarp(warp, charts),
      overTime(weights, 170, charts, frames, seek, (box) => drawWeights(weights, box, charts)),
      ...(walks ? [overTime(contacts, rows, charts, frames, seek, (box) => drawContacts(contacts, box, charts))] : []),
    ];
    mark(shown);
  }).observe(document.querySelector("header"));
  return mark;
}
