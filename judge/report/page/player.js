
// Unpacks the run and steps through it. Its text reaches the page only as text nodes.

const ROW_HEIGHT = 24;
const TALLEST = 8e6; // browsers cap the height of an element
const RESTART = "\x01";
const COPY = /(\d+)\x02/; // starts a line where several copies are live
const NAMED_COMMANDS = 4;
const CHART_POINTS = 600;

const byId = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

function element(tag, text = "", ...children) {
  const made = document.createElement(tag);
  made.textContent = text;
  made.append(...children);
  return made;
}

function unpack(packed) {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).text();
}

class Dialogue {
  static async open({ size, blocks }) {
    const entries = Object.entries(blocks);
    const opened = entries.map(async ([at, text]) => [+at, (await unpack(text)).split("\n")]);
    return Object.assign(new Dialogue(), { size, blocks: new Map(await Promise.all(opened)) });
  }

  // Undefined where the page had no room for it.
  record(query) {
    return this.blocks.get(Math.floor(query / this.size))?.[query % this.size];
  }

  texts(query) {
    const [asked, ...replies] = (this.record(query) ?? "(left out for size)").split("\t");
    const answered = replies.map((text) => (text === RESTART ? "(restart)" : text)).join(" ⏎ ");
    return [query ? asked : "(start)", answered];
  }

  // The same as nodes, with a tag for each copy.
  parts(query) {
    const tag = (copy, side) =>
      Object.assign(element("b", `${side ? "to" : "copy"} ${copy}`), { className: `copy-${copy % 4}` });
    return this.texts(query).map((text, side) =>
      text.split(COPY).map((part, at) => (at % 2 ? tag(part, side) : part)),
    );
  }

  command(query) {
    return this.record(query)?.replace(COPY, "").match(/^[^ \t\d-][^ \t]{0,19}/)?.[0] ?? "";
  }
}

// The hidden state: frames of [query, spent, limit, changes].
class Timeline {
  constructor(frames) {
    this.frames = frames;
    this.ranges = new Map();
    this.rewind();
    for (const [name, change] of frames.flatMap((frame) => Object.entries(frame[3]))) {
      if (change === null || typeof change === "string") continue;
      const values = Array.isArray(change) ? change.filter((_, at) => at % 2) : change.values;
      const known = this.ranges.get(name) ?? [];
      this.ranges.set(name, [Math.min(...known, ...values), Math.max(...known, ...values)]);
    }
  }

  rewind() {
    this.state = new Map();
    this.applied = 0;
  }

  // Goes to the latest frame at or before the query, and returns it.
  seek(query) {
    if (this.frames[this.applied - 1]?.[0] > query) this.rewind();
    while (this.frames[this.applied]?.[0] <= query) {
      for (const entry of Object.entries(this.frames[this.applied++][3])) this.apply(...entry);
    }
    return this.frames[this.applied - 1];
  }

  apply(name, change) {
    if (change === null) return this.state.delete(name);
    if (!Array.isArray(change)) return this.state.set(name, structuredClone(change));
    const { values } = this.state.get(name);
    for (let at = 0; at < change.length; at += 2) values[change[at]] = change[at + 1];
  }
}

// Stacked by command where each line costs one. Otherwise only a replay knows the count.
function chartOf(run, dialogue, timeline, end) {
  const oneEach = timeline.frames.length
    ? timeline.frames.every(([query, spent]) => spent === Math.min(query, run.queries))
    : [end, end - 1].includes(run.queries);
  if (!oneEach && timeline.frames.some(([, spent]) => spent)) {
    const points = timeline.frames.map(([query, spent, limit]) => ({ query, limit, layers: [spent] }));
    return { points, names: [], used: (query, frame) => frame.slice(1, 3) };
  }
  const counted = oneEach ? run.queries : end;
  const limit = oneEach ? run.limit : null;
  const commands = Array.from({ length: counted }, (_, at) => dialogue.command(at + 1));
  const totals = new Map();
  for (const name of commands) if (name) totals.set(name, (totals.get(name) ?? 0) + 1);
  const names = [...totals.keys()].sort((a, b) => totals.get(b) - totals.get(a));
  names.splice(NAMED_COMMANDS);
  const layers = Array(names.length + 1).fill(0);
  const points = [];
  for (let query = 0; query <= end; query++) {
    const layer = names.indexOf(commands[query - 1]);
    if (query && query <= counted) layers[layer < 0 ? names.length : layer]++;
    const isPoint = query % Math.ceil(end / CHART_POINTS) === 0 || query === end;
    if (isPoint) points.push({ query, limit, layers: [...layers] });
  }
  const used = (query) => [Math.min(query, counted), limit];
  return { points, names: [...names, "other"], used, title: oneEach ? null : "Lines written" };
}

class Player {
  constructor(run, dialogue, timeline) {
    Object.assign(this, { run, dialogue, timeline, end: run.marked ?? run.count });
    this.chart = chartOf(run, dialogue, timeline, this.end);
    this.scroller = byId("scroller");
    byId("slider").max = byId("number").max = run.count;
    byId("total").textContent = `of ${grouped(run.count)}`;
    byId("hidden").hidden = !timeline.frames.some((frame) => Object.keys(frame[3]).length);
    byId("extent").style.height = `${Math.min((run.count + 1) * ROW_HEIGHT, TALLEST)}px`;
    byId("dialogue").style.setProperty("--digits", `${`${run.count}`.length + 2}ch`);
    if (this.chart.title) byId("budget-title").textContent = this.chart.title;
    this.showLegend();
    this.listen();
    this.go(Number(location.hash.match(/^#(\d+)$/)?.[1] ?? this.end));
  }

  go(query, { scroll = true } = {}) {
    this.query = clamp(Math.round(query) || 0, 0, this.run.count);
    byId("slider").value = byId("number").value = this.query;
    const [asked, answered] = this.dialogue.parts(this.query);
    byId("asked").replaceChildren(...asked);
    byId("answered").replaceChildren(...answered.filter(Boolean));
    byId("asked").className = this.query === this.run.marked ? "bad" : "";
    const frame = this.timeline.seek(this.query);
    if (frame) this.showState(frame[0]);
    const [spent, limit] = this.chart.used(this.query, frame);
    byId("used").textContent = grouped(spent) + (limit === null ? "" : ` of ${grouped(limit)}`);
    drawBudget(byId("budget"), this.chart.points, this.query);
    if (scroll) {
      const middle = (this.query + 0.5) * ROW_HEIGHT - this.scroller.clientHeight / 2;
      this.scroller.scrollTop = middle / this.stretch();
    }
    this.showRows();
  }

  // How many pixels of rows pass for each pixel of scrolling.
  stretch() {
    const { clientHeight, scrollHeight } = this.scroller;
    const beyond = (this.run.count + 1) * ROW_HEIGHT - clientHeight;
    return scrollHeight > clientHeight ? beyond / (scrollHeight - clientHeight) : 1;
  }

  showRows() {
    const offset = Math.max(this.scroller.scrollTop, 0) * this.stretch();
    const first = Math.floor(offset / ROW_HEIGHT);
    const last = Math.min(first + this.scroller.clientHeight / ROW_HEIGHT + 1, this.run.count);
    const rows = [];
    for (let query = first; query <= last; query++) {
      const isBad = query === this.run.marked;
      const cells = [[isBad ? `✗ ${query}` : query || ""], ...this.dialogue.parts(query)];
      const row = element("div", "", ...cells.map((parts) => element("span", "", ...parts)));
      const kinds = { row: true, bad: isBad, current: query === this.query, unread: query > this.end };
      row.className = Object.keys(kinds).filter((kind) => kinds[kind]).join(" ");
      row.onclick = () => this.go(query, { scroll: false });
      rows.push(row);
    }
    byId("rows").replaceChildren(...rows);
    byId("rows").style.transform = `translateY(${-(offset % ROW_HEIGHT)}px)`;
  }

  showState(query) {
    const moment = query ? `after query ${grouped(query)}` : "at the start";
    byId("moment").textContent = moment + (query === this.query ? "" : " (snapshot)");
    const words = this.dialogue.texts(this.query)[0].replace(COPY, "").split(" ");
    const named = words.filter((word) => /^[1-9]\d*$/.test(word)).map(Number);
    const state = byId("state");
    const drawings = [];
    const parts = [...this.timeline.state].flatMap(([name, value]) => {
      if (typeof value === "string") return [element("p", `${name} = ${value}`)];
      const range = this.timeline.ranges.get(name);
      const sampled = value.step > 1 ? `, one in ${grouped(value.step)} drawn` : "";
      const about = `${grouped(value.length)} values from ${range[0]} to ${range[1]}${sampled}`;
      const canvas = state.querySelectorAll("canvas")[drawings.length] ?? element("canvas");
      canvas.role = "img";
      canvas.ariaLabel = `${name} = ${value.length > 100 ? about : value.values.join(" ")}`;
      drawings.push(() => drawBars(canvas, value, range, named));
      return [element("p", `${name} `, element("small", about)), canvas];
    });
    state.replaceChildren(...parts);
    for (const draw of drawings) draw();
  }

  showLegend() {
    const totals = this.chart.points.at(-1).layers;
    this.chart.names.forEach((name, layer) => {
      if (!totals[layer] || this.chart.names.length < 2) return;
      const swatch = element("i");
      swatch.style.background = `var(--series-${layer})`;
      const total = element("small", grouped(totals[layer]));
      byId("legend").append(element("span", "", swatch, `${name} `, total));
    });
  }

  // Plays a few queries a second, or a long run in a quarter of a minute.
  play(isOn) {
    cancelAnimationFrame(this.animation);
    byId("play").ariaPressed = this.isPlaying = isOn;
    if (!isOn) return;
    const from = this.query >= this.end ? 0 : this.query;
    const began = performance.now();
    const advance = () => {
      const passed = ((performance.now() - began) / 1000) * Math.max(3, this.end / 15);
      const query = Math.min(from + Math.floor(passed), this.end);
      if (query !== this.query) this.go(query);
      if (query === this.end) this.play(false);
      else this.animation = requestAnimationFrame(advance);
    };
    advance();
  }

  jump(query) {
    this.play(false);
    this.go(query);
  }

  find(text, direction) {
    const size = this.run.count + 1;
    for (let distance = 1; distance <= size; distance++) {
      const query = (this.query + direction * distance + size) % size;
      if (this.dialogue.record(query)?.includes(text)) return this.jump(query);
    }
    byId("find").ariaInvalid = true;
  }

  press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.matches("#find, #number, pre")) return;
    if (event.key === " " && event.target.matches("button")) return;
    const step = event.shiftKey ? Math.max(10, Math.round(this.run.count / 100)) : 1;
    const action = {
      ArrowLeft: () => this.jump(this.query - step),
      ArrowRight: () => this.jump(this.query + step),
      Home: () => this.jump(0),
      End: () => this.jump(this.end),
      " ": () => this.play(!this.isPlaying),
      "/": () => byId("find").focus(),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  listen() {
    byId("back").onclick = () => this.jump(this.query - 1);
    byId("forward").onclick = () => this.jump(this.query + 1);
    byId("play").onclick = () => this.play(!this.isPlaying);
    byId("slider").oninput = byId("number").onchange = ({ target }) => this.jump(+target.value);
    byId("find").onkeydown = ({ key, target, shiftKey }) => {
      target.ariaInvalid = false;
      if (key === "Enter" && target.value) this.find(target.value, shiftKey ? -1 : 1);
      if (key === "Escape") target.blur();
    };
    byId("budget").onpointerdown = byId("budget").onpointermove = ({ buttons, offsetX, target }) => {
      const { left, right } = BUDGET_MARGIN;
      if (buttons) this.jump(((offsetX - left) / (target.clientWidth - left - right)) * this.end);
    };
    this.scroller.onscroll = () => this.showRows();
    document.onkeydown = (event) => this.press(event);
    const redraw = () => this.go(this.query);
    window.onresize = matchMedia("(prefers-color-scheme: dark)").onchange = redraw;
  }
}

const run = JSON.parse(byId("data").textContent);
if (run) {
  const timeline = new Timeline(JSON.parse(await unpack(run.timeline)));
  new Player(run, await Dialogue.open(run.dialogue), timeline);
}
document.body.dataset.ready = "yes";
