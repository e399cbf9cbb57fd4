// The two charts. They draw what they are given, and keep no state.

const grouped = (number) => number.toLocaleString("en-US");
const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();

function surface(canvas) {
  const { width, height } = canvas.getBoundingClientRect();
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `11px ${colour("mono")}`;
  return { pen, width, height };
}

function label(pen, text, x, y, align, name = "dim") {
  pen.fillStyle = colour(name);
  pen.textAlign = align;
  pen.fillText(text, x, y);
}

function stroke(pen, points, name, dashes = []) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.strokeStyle = colour(name);
  pen.setLineDash(dashes);
  pen.stroke();
}

// A function from a share, 0 to 1, to a colour between the theme's low and high ones.
function ramp() {
  const channels = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
  const stops = ["low", "middle", "high"].map(colour).map(channels);
  return (share) => {
    const half = share < 0.5 ? 0 : 1;
    const mix = (from, at) => from + (stops[half + 1][at] - from) * (2 * share - half);
    return `rgb(${stops[half].map(mix)})`;
  };
}

// `named` holds the positions, counted from 1, that the current query mentions.
function drawBars(canvas, { length, step, values }, [low, high], named) {
  const { pen, width, height } = surface(canvas);
  const slot = Math.min(width / values.length, 96);
  const left = (width - slot * values.length) / 2;
  const gap = slot > 4 ? Math.min(slot / 6, 8) : 0;
  const floor = height - 20;
  const shade = ramp();
  const widest = values.reduce((most, value) => Math.max(most, `${value}`.length), 0);
  const hasLabels = slot > 7 * Math.max(widest, `${length}`.length) + 3;
  const marked = new Set(named.map((position) => Math.floor((position - 1) / step)));
  const snap = (x) => Math.round(x * devicePixelRatio) / devicePixelRatio;
  values.forEach((value, at) => {
    const share = high > low ? (value - low) / (high - low) : 0.5;
    const tall = (floor - 18) * (0.08 + 0.92 * share);
    const x = snap(left + at * slot + gap / 2);
    const wide = snap(left + (at + 1) * slot - gap / 2) - x;
    pen.fillStyle = marked.has(at) ? colour("mark") : shade(share);
    pen.beginPath();
    pen.roundRect(x, floor - tall, wide, tall, [gap * 0.7, gap * 0.7, 0, 0]);
    pen.fill();
    if (!hasLabels) return;
    label(pen, value, x + wide / 2, floor - tall - 5, "center", "ink");
    label(pen, at + 1, x + wide / 2, height - 4, "center", marked.has(at) ? "mark" : "dim");
  });
  if (hasLabels) return;
  label(pen, "1", left, height - 4, "left");
  label(pen, grouped(length), width - left, height - 4, "right");
  for (const at of marked) {
    if (at < values.length) label(pen, "▼", left + (at + 0.5) * slot, 10, "center", "mark");
  }
}

const BUDGET_MARGIN = { left: 58, right: 10, top: 18, bottom: 20 };

// Each point is { query, limit, layers }, where the layers are stacked.
function drawBudget(canvas, points, current) {
  const { pen, width, height } = surface(canvas);
  const { left, right, top, bottom } = BUDGET_MARGIN;
  const sum = (point, layers) => point.layers.slice(0, layers).reduce((a, b) => a + b, 0);
  const last = points.at(-1);
  const most = points.reduce((most, each) => Math.max(most, each.limit ?? 0, sum(each)), 1);
  const x = (query) => left + (query / (last.query || 1)) * (width - left - right);
  const y = (count) => height - bottom - (count / most) * (height - top - bottom);
  for (const count of new Set([0, Math.round(most / 2), most])) {
    stroke(pen, [[left, y(count)], [width - right, y(count)]], "rule");
    label(pen, grouped(count), left - 8, y(count) + 4, "right");
  }
  const fillLayers = () => last.layers.forEach((_, layer) => {
    pen.beginPath();
    for (const point of points) pen.lineTo(x(point.query), y(sum(point, layer + 1)));
    for (const point of points.toReversed()) pen.lineTo(x(point.query), y(sum(point, layer)));
    pen.fillStyle = colour(`series-${layer}`);
    pen.fill();
  });
  pen.save();
  pen.globalAlpha = 0.22;
  fillLayers();
  pen.globalAlpha = 0.9;
  pen.beginPath();
  pen.rect(0, 0, x(current), height);
  pen.clip();
  fillLayers();
  pen.restore();
  const limited = points.filter((point) => point.limit !== null);
  if (limited.length) {
    const [{ query, limit }] = limited;
    stroke(pen, limited.map((point) => [x(point.query), y(point.limit)]), "bad", [5, 4]);
    label(pen, `limit ${grouped(limit)}`, x(query) + 4, y(limit) - 5, "left", "bad");
  }
  const cursor = x(Math.min(current, last.query));
  stroke(pen, [[cursor, top], [cursor, y(0)]], "ink");
  label(pen, "start", left, height - 4, "left");
  label(pen, `query ${grouped(last.query)}`, width - right, height - 4, "right");
}
