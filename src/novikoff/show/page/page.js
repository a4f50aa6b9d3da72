// Shows the frames that Python computed. Users' text only ever goes in as text.
"use strict";

const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const run = JSON.parse(one("#run").textContent);
const last = run.frames.length - 1;
const tableLines = all("#table tbody tr");
let current = 0;
let timer = null;

function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS(one("svg").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function showTicks(selector, ticks) {
  const spans = ticks.map(([place, text]) => {
    const span = element("span", text);
    span.style.setProperty("--at", `${place}%`);
    return span;
  });
  one(selector).replaceChildren(...spans);
}

function makeRoom(figure, ticks) {
  const longest = Math.max(...ticks.map(([, text]) => text.length));
  one(figure).style.setProperty("--tick-room", `${0.8 * longest + 1.5}ch`);
}

function makeRow(label, index) {
  const r = run.radius;
  const marker = label
    ? shape("circle", { class: "positive", r })
    : shape("rect", { class: "negative", x: -0.9 * r, y: -0.9 * r, width: 1.8 * r, height: 1.8 * r });
  const row = shape("g", {}, shape("g", {}, marker, shape("circle", { class: "ring", r: 1.7 * r })));
  if (run.rowNumbers.length) row.append(shape("text", {}, run.rowNumbers[index]));
  return row;
}

const rows = run.labels.map(makeRow);

function showPicture(frame) {
  all(".region").forEach((region, label) => region.setAttribute("d", frame.regions[label]));
  for (const line of ["boundary", "before", "margins"]) one(`#${line}`).setAttribute("d", frame[line]);
  const wrong = new Set(frame.wrong);
  rows.forEach((row, index) => {
    const [x, y] = run.points[index];
    const scale = frame.scales?.[index] ?? 1;
    const [marker, number] = row.children;
    const reach = run.radius * (scale + 1);
    row.setAttribute("transform", `translate(${x} ${frame.heights?.[index] ?? y})`);
    row.classList.toggle("wrong", wrong.has(index));
    marker.setAttribute("transform", `scale(${scale})`);
    number?.setAttribute("transform", `translate(${reach} ${-reach})`);
  });
  const r = run.radius * (frame.scales ? 3 : 2) + 14 / frame.corrected.length;
  one("#corrected").replaceChildren(...frame.corrected.map(([cx, cy]) => shape("circle", { cx, cy, r })));
  showTicks("#picture .ticks.up", frame.up);
  one("#caption").textContent = frame.caption;
  one("#margin-key span").textContent = frame.marginName;
  one("#margin-key").hidden = !frame.margins;
  one("#before-key").hidden = !frame.before;
  one("#alpha-key").hidden = !frame.scales;
}

function markTableLine() {
  tableLines.forEach((line, index) => line.setAttribute("aria-current", index + 1 === current));
  const box = one("#table");
  box.scrollTop = (tableLines[current - 1]?.offsetTop ?? 0) - box.clientHeight / 2;
}

function show(index) {
  current = Math.max(0, Math.min(last, index));
  const frame = run.frames[current];
  const [x, y] = run.curve.points[current];
  showPicture(frame);
  markTableLine();
  one("#headline").textContent = frame.headline;
  one("#sums").replaceChildren(
    ...frame.sums.flatMap(([rule, numbers]) => [element("dt", rule), element("dd", numbers)]),
  );
  Object.assign(one("#now").style, { left: `${x}%`, top: `${y}%` });
  Object.assign(one("#slider"), { value: current, ariaValueText: frame.headline });
  one("#back").ariaDisabled = current === 0;
  one("#next").ariaDisabled = current === last;
}

function pause() {
  clearInterval(timer);
  timer = null;
  one("#play").textContent = "Play";
}

function goTo(index) {
  pause();
  show(index);
}

function playOrPause() {
  if (timer) return pause();
  if (current === last) show(0);
  one("#play").textContent = "Pause";
  const wait = Math.max(120, Math.min(1200, 20000 / last));
  timer = setInterval(() => (current + 1 < last ? show(current + 1) : goTo(last)), wait);
}

const keys = {
  ArrowLeft: () => goTo(current - 1),
  ArrowRight: () => goTo(current + 1),
  Home: () => goTo(0),
  End: () => goTo(last),
  " ": playOrPause,
};

document.addEventListener("keydown", (event) => {
  const pressesButton = event.key === " " && event.target.matches("button");
  if (!keys[event.key] || pressesButton || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  keys[event.key]();
});
one("#back").onclick = keys.ArrowLeft;
one("#next").onclick = keys.ArrowRight;
one("#play").onclick = playOrPause;
one("#slider").max = last;
one("#slider").oninput = (event) => goTo(event.target.valueAsNumber);
tableLines.forEach((line, index) => (line.onclick = () => goTo(index + 1)));

one("#rows").append(...rows);
if (!run.rowNumbers.length) one("#rows").after(one("#corrected")); // or many rows would bury it
[one("#picture .name.across").textContent, one("#picture .name.up").textContent] = run.names;
all(".class-name").forEach((name, label) => (name.textContent = run.classes[label]));
one("#curve polyline").setAttribute("points", run.curve.points.join(" "));
showTicks("#picture .ticks.across", run.across);
showTicks("#curve .ticks.across", run.curve.across);
showTicks("#curve .ticks.up", run.curve.up);
makeRoom("#picture", run.frames.flatMap((frame) => frame.up));
makeRoom("#curve", run.curve.up);
show(0);
