"use strict";
const one = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const words = (text) => (text ?? "").split(" ").filter(Boolean);
const linesOf = (part) => words(part.dataset.lines);
const isPlain = (event) => !event.ctrlKey && !event.metaKey && !event.altKey && !event.target.closest("select");
// Unless the reader asks for less, the DAG's text stays large enough to read.
const READABLE_ZOOM = 0.85;

// A part is a line, a node or an instruction.
let selected = null;
let hovered = null;
let figure = null;
let phase = null;
let zoom = 1;

// Linking

const isLine = (part) => part.closest("#ir, #source") !== null;
const blockKeyOf = (part) => part?.dataset.node?.replace(/t\d+$/, "");
const drawing = () => figure && one("svg.dag.shown", figure);
const partsOf = (root) => (root ? all("[data-lines]", root) : []);

// The parts of one pane that stand for the same thing as `part`, the best first.
function linked(part, pane) {
  const { node, match } = part.dataset;
  const lines = new Set(linesOf(part));
  const parts = partsOf(pane);
  if (!isLine(part) && parts.length > 0 && !isLine(parts[0])) {
    if (pane.closest("#output") && pane.contains(part)) return [part];
    const same = parts.filter((other) => other === part || (node && other.dataset.node === node));
    const ofMatch = parts.filter((other) => match && other.dataset.match === match && !same.includes(other));
    // In a tile the root is made last.
    if (same.length + ofMatch.length > 0) return [...same, ...ofMatch.reverse()];
  }
  const found = parts.filter((other) => linesOf(other).some((line) => lines.has(line)));
  const [ownLine] = lines;
  const isOwn = (other) => {
    if (isLine(other)) return isLine(part) || linesOf(other).includes(ownLine);
    return lines.has(linesOf(other)[0]);
  };
  const ranked = [...found.filter(isOwn), ...found.filter((other) => !isOwn(other))];
  return part.closest("#source") && pane?.id === "output" ? busiestFirst(ranked) : ranked;
}

// A line of source leaves traces in many blocks. It is shown where it does most of its work.
function busiestFirst(rows) {
  const counts = new Map();
  for (const row of rows) counts.set(blockKeyOf(row), (counts.get(blockKeyOf(row)) ?? 0) + 1);
  counts.set(undefined, 0);
  return rows.sort((a, b) => counts.get(blockKeyOf(b)) - counts.get(blockKeyOf(a)));
}

function light() {
  for (const part of all(".lit, .held, .glow")) part.classList.remove("lit", "held", "glow");
  for (const [part, classes] of [[hovered, ["lit"]], [selected, ["lit", "held"]]]) {
    if (!part) continue;
    const nodes = linked(part, drawing());
    const rows = ["source", "ir", "output"].flatMap((id) => linked(part, byId(id)));
    for (const other of [...nodes, ...rows]) other.classList.add(...classes);
    if (part !== selected || nodes.length === 0) continue;
    const matches = new Set(nodes.map((node) => node.dataset.match));
    for (const tile of all(".tile", drawing())) tile.classList.toggle("glow", matches.has(tile.dataset.tile));
  }
}

// Selecting

// Scrolls only the part's own pane, so that a phone's page stays where it is.
function scrollToPart(part) {
  const pane = part?.closest(".scroll");
  if (!pane) return;
  const [box, frame] = [part.getBoundingClientRect(), pane.getBoundingClientRect()];
  if (box.top < frame.top || box.bottom > frame.top + pane.clientHeight) {
    pane.scrollTop += box.top + box.height / 2 - frame.top - pane.clientHeight / 2;
  }
  if (part.matches(".node") && (box.left < frame.left || box.right > frame.left + pane.clientWidth)) {
    pane.scrollLeft += box.left + box.width / 2 - frame.left - pane.clientWidth / 2;
  }
}

function blockOf(part) {
  const instruction = isLine(part) ? linked(part, byId("output")).find((row) => row.dataset.node) : part;
  const key = part.dataset.block ?? blockKeyOf(instruction);
  if (key) return byId(key);
  // A line without an instruction belongs to the block whose label comes before it.
  let row = linked(part, byId("ir"))[0];
  while (row && !row.dataset.block) row = row.previousElementSibling;
  return row && byId(row.dataset.block);
}

const firstInstructionOf = (key) => one(`#output [data-node^="${key}t"]`);

function reveal() {
  if (!selected) return;
  const guide = (selected.closest("#source") && linked(selected, byId("output"))[0]) || selected;
  for (const pane of [byId("source"), byId("ir"), drawing(), byId("output")]) {
    scrollToPart(pane?.contains(selected) ? selected : linked(guide, pane)[0]);
  }
  if (selected.dataset.block && linked(selected, byId("output")).length === 0) {
    scrollToPart(firstInstructionOf(selected.dataset.block));
  }
}

function select(part) {
  selected = part;
  if (part) showBlock(blockOf(part) ?? figure);
  light();
  explain();
  reveal();
}

function element(tag, className, text) {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function explain() {
  const pane = one("#why .scroll");
  pane.replaceChildren(pane.hint);
  if (!selected) return;
  const instructions = linked(selected, byId("output"));
  const subjects = !isLine(selected) ? [selected] : instructions.length > 0 ? instructions : linked(selected, drawing());
  if (subjects.length === 0) {
    return pane.replaceChildren(element("p", "hint", "No instruction comes from this line."));
  }
  const summary = element("div", "summary", "");
  const shown = (isLine(selected) ? subjects : [...new Set([selected, ...instructions])]).slice(0, 12);
  for (const part of shown) {
    const text = (part.matches(".node") ? one("title", part) : part.cells[0]).textContent;
    summary.append(element("code", "", text.trim().replace(/\s+/g, " ")));
  }
  if (subjects.length > shown.length) summary.append(element("p", "", `and ${subjects.length - shown.length} more`));
  const fact = shown.find((part) => part.dataset.fact)?.dataset.fact;
  if (fact) summary.append(element("p", "", fact));
  const cards = [...new Set(subjects.flatMap((part) => words(part.dataset.why)))].map((index) => {
    const card = byId(`why${index}`).cloneNode(true);
    card.removeAttribute("id");
    return card;
  });
  const isPattern = (card) => one("dl", card) !== null;
  pane.replaceChildren(summary, ...cards.filter(isPattern), ...cards.filter((card) => !isPattern(card)));
  pane.scrollTop = 0;
}

// As `select`, and the address then leads back here.
function choose(part) {
  select(part);
  if (byId("steps")) return;
  const anchor = part && (part.id || part.dataset.node);
  history.replaceState(null, "", anchor ? `#${anchor}` : location.pathname + location.search);
}

function followAddress() {
  const anchor = location.hash.slice(1);
  const [, key, node] = anchor.match(/^(f\d+b\d+)(t\d+)?$/) ?? [];
  if (!key) return byId(anchor)?.matches("[data-lines]") && select(byId(anchor));
  if (!byId(key)) return;
  showBlock(byId(key));
  if (!node) return showStartOf(key);
  const find = (root) => one(`[data-node="${anchor}"]`, root.content ?? root);
  const holder = [drawing(), ...all("[data-phases]", figure)].find(find);
  if (holder && holder !== drawing()) showPhase(words(holder.dataset.phases)[0]);
  select(find(drawing()));
}

function showStartOf(key) {
  const label = all(`#ir [data-block="${key}"]`).pop();
  select(label ?? firstInstructionOf(key));
  showBlock(byId(key));
  const instruction = firstInstructionOf(key);
  scrollToPart(instruction);
  if (instruction) scrollToPart(linked(instruction, byId("source"))[0]);
}

// The DAG

function showBlock(next) {
  if (!next || next === figure) return;
  figure?.classList.remove("shown");
  figure = next;
  figure.classList.add("shown");
  one("#dags select").value = figure.id;
  showPhase(phase);
}

function showPhase(name) {
  phase = name;
  for (const button of all("#dags .phases button")) {
    button.setAttribute("aria-pressed", button.value === name);
    if (button.value === name) one("#dags .meaning").textContent = button.title;
  }
  if (!figure) return;
  const waiting = one(`template[data-phases~="${name}"]`, figure);
  if (waiting) {
    one("svg", waiting.content).classList.add("other");
    waiting.replaceWith(waiting.content);
  }
  for (const svg of all("svg.dag", figure)) svg.classList.toggle("shown", words(svg.dataset.phases).includes(name));
  fit(READABLE_ZOOM);
  const top = partsOf(drawing()).reduce((best, node) => {
    return best && best.getBBox().y <= node.getBBox().y ? best : node;
  }, null);
  scrollToPart(top);
  light();
  reveal();
}

function stepPhase(by) {
  const names = all("#dags .phases button").map((button) => button.value);
  const same = words(drawing()?.dataset.phases);
  const next = names[names.indexOf(by > 0 ? same.at(-1) : same[0]) + by];
  if (next) showPhase(next);
}

// The point of the pane at `x`, `y` stays where it is.
function setZoom(next, x, y) {
  const pane = one("#dags .scroll");
  if (!drawing()) return;
  const frame = pane.getBoundingClientRect();
  [x, y] = [x ?? frame.left + frame.width / 2, y ?? frame.top + frame.height / 2];
  const before = drawing().getBoundingClientRect();
  zoom = Math.min(3, Math.max(0.005, next));
  pane.style.setProperty("--zoom", zoom);
  const after = drawing().getBoundingClientRect();
  pane.scrollLeft += after.left + ((x - before.left) / before.width) * after.width - x;
  pane.scrollTop += after.top + ((y - before.top) / before.height) * after.height - y;
}

function fit(least) {
  if (!drawing()) return;
  const [pane, size] = [one("#dags .scroll"), drawing().viewBox.baseVal];
  const whole = Math.min((pane.clientWidth - 2) / size.width, (pane.clientHeight - 2) / size.height);
  setZoom(Math.max(least, Math.min(1.15, whole)));
}

const zoomActions = { in: () => setZoom(zoom * 1.3), out: () => setZoom(zoom / 1.3), fit: () => fit(0) };

// Calls `move` with each step of a drag. One that moved is no click.
function onDrag(target, move, accepts = () => true) {
  target.addEventListener("pointerdown", (start) => {
    if (start.button !== 0 || !accepts(start)) return;
    let last = start;
    const stop = new AbortController();
    const options = { signal: stop.signal };
    addEventListener("pointermove", (event) => {
      const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
      if (last === start && Math.hypot(dx, dy) < 4) return;
      if (last === start) addEventListener("click", (click) => click.stopPropagation(), { ...options, capture: true });
      last = event;
      move(dx, dy);
    }, options);
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => setTimeout(() => stop.abort()), options);
  });
}

function mountDags() {
  const [pane, blocks] = [one("#dags .scroll"), one("#dags select")];
  for (const it of all("#dags figure")) blocks.add(new Option(it.dataset.title, it.id));
  blocks.addEventListener("change", () => showStartOf(blocks.value));
  for (const button of all("#dags .phases button")) button.addEventListener("click", () => showPhase(button.value));
  for (const button of all("#dags .zoom button")) button.addEventListener("click", zoomActions[button.value]);
  onDrag(pane, (dx, dy) => pane.scrollBy(-dx, -dy), (event) => event.pointerType === "mouse" && event.target !== pane);
  pane.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    setZoom(zoom * Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 120), event.clientX, event.clientY);
  }, { passive: false });
  let span = 0;
  const pinch = (event) => {
    if (event.touches.length !== 2) return;
    const [a, b] = event.touches;
    const now = Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    if (event.type === "touchmove") setZoom((zoom * now) / span, (a.clientX + b.clientX) / 2, (a.clientY + b.clientY) / 2);
    span = now;
  };
  for (const type of ["touchstart", "touchmove"]) pane.addEventListener(type, pinch, { passive: true });
}

// Panes

function mountDivider(divider) {
  const isVertical = divider.getAttribute("aria-orientation") === "vertical";
  const neighbours = [divider.previousElementSibling, divider.nextElementSibling];
  const move = (dx, dy) => {
    const [first, second] = neighbours.map((pane) => (isVertical ? pane.offsetWidth : pane.offsetHeight));
    const share = neighbours.reduce((sum, pane) => sum + Number(getComputedStyle(pane).flexGrow), 0);
    const size = Math.max(40, Math.min(first + second - 40, first + (isVertical ? dx : dy)));
    neighbours[0].style.flexGrow = (share * size) / (first + second);
    neighbours[1].style.flexGrow = share - (share * size) / (first + second);
  };
  onDrag(divider, move);
  divider.addEventListener("keydown", (event) => {
    const by = { ArrowLeft: [-24, 0], ArrowRight: [24, 0], ArrowUp: [0, -24], ArrowDown: [0, 24] }[event.key];
    if (!by) return;
    event.preventDefault();
    move(...by);
  });
}

function moveSelection(pane, by) {
  const root = pane.closest("#dags") ? drawing() : pane;
  const parts = partsOf(root);
  const current = selected && (parts.includes(selected) ? selected : linked(selected, root)[0]);
  const next = current ? parts[parts.indexOf(current) + by] : parts[0];
  if (next) choose(next);
}

function mount() {
  [selected, hovered, figure, phase] = [null, null, null, byId("dags").dataset.phase];
  one("#why .scroll").hint = one("#why .hint");
  all(".divider").forEach(mountDivider);
  mountDags();
  showBlock(one("#dags figure"));
  const first = one("#output [data-lines]");
  scrollToPart(first);
  scrollToPart(first && linked(first, byId("source"))[0]);
}

function partAt(target) {
  const tile = target.closest("[data-tile]");
  return tile ? all(`[data-match="${tile.dataset.tile}"]`, drawing()).pop() : target.closest("[data-lines]");
}

document.addEventListener("mouseover", (event) => {
  const part = partAt(event.target);
  if (part === hovered) return;
  hovered = part;
  light();
});
document.addEventListener("click", (event) => {
  const link = event.target.closest("nav a");
  if (link) {
    event.preventDefault();
    history.pushState(null, "", link.hash);
    followAddress();
  } else if (partAt(event.target) || event.target.closest("#dags .scroll")) {
    choose(partAt(event.target));
  }
});
addEventListener("keydown", (event) => {
  if (!isPlain(event) || !byId("dags")) return;
  const pane = event.target.closest(".panes .scroll");
  const digit = /^[1-5]$/.test(event.key) && all("#dags .phases button")[event.key - 1];
  const action = {
    ArrowUp: pane && (() => moveSelection(pane, -1)),
    ArrowDown: pane && (() => moveSelection(pane, 1)),
    "[": () => stepPhase(-1),
    "]": () => stepPhase(1),
    "+": zoomActions.in,
    "=": zoomActions.in,
    "-": zoomActions.out,
    f: zoomActions.fit,
    F: zoomActions.fit,
    Escape: () => choose(null),
  }[event.key] ?? (digit && (() => showPhase(digit.value)));
  if (!action) return;
  event.preventDefault();
  action();
});
addEventListener("hashchange", followAddress);

document.documentElement.classList.add("scripted");
if (byId("dags")) {
  mount();
  followAddress();
}
