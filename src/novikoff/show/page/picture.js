// Draws what Python computed. Users' text only ever goes in as text.

const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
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
  const width = (text) => text.replace(/[\u2e80-\uffff]/g, "ww").length; // Chinese is twice as wide
  const longest = Math.max(0, ...ticks.map(([, text]) => width(text)));
  one(figure).style.setProperty("--tick-room", `${0.8 * longest + 1.5}ch`);
}

let rows = []; // the SVG group of each row

function makeRow(label, index, r, tag) {
  const marker = label
    ? shape("circle", { class: "positive", r })
    : shape("rect", { class: "negative", x: -0.9 * r, y: -0.9 * r, width: 1.8 * r, height: 1.8 * r });
  const ring = shape("circle", { class: "ring", r: 1.7 * r });
  const row = shape("g", { "data-row": index }, shape("g", {}, marker, ring));
  if (tag) row.append(shape("text", {}, tag));
  return row;
}

// What stays the same throughout a run.
function setPicture(run) {
  rows = run.labels.map((label, index) => makeRow(label, index, run.radius, run.tags[index]));
  // A marker that was enlarged, to show from under another, goes below it.
  const size = (row) => run.sizes[row.dataset.row];
  one("#rows").replaceChildren(...[...rows].sort((a, b) => size(b) - size(a)));
  one("#rows")[run.crowded ? "after" : "before"](one("#corrected")); // many rows would bury it
  [one("#picture .name.across").textContent, one("#picture .name.up").textContent] = run.names;
  all(".class-name").forEach((name, label) => (name.textContent = run.classes[label]));
  showTicks("#picture .ticks.across", run.across);
  makeRoom("#picture", run.moments.flatMap((moment) => moment.up));
}

function placeRow(index, x, y) {
  rows[index].setAttribute("transform", `translate(${x} ${y})`);
}

function showPicture(run, moment) {
  all(".region").forEach((region, label) => region.setAttribute("d", moment.regions[label] ?? ""));
  for (const line of ["boundary", "before", "margins"]) one(`#${line}`).setAttribute("d", moment[line]);
  const wrong = new Set(moment.wrong);
  rows.forEach((row, index) => {
    const [x, y] = run.points[index];
    const size = (moment.sizes ?? run.sizes)[index];
    const [marker, tag] = row.children;
    const reach = run.radius * (size + 1);
    placeRow(index, x, moment.heights?.[index] ?? y);
    row.classList.toggle("wrong", wrong.has(index));
    marker.setAttribute("transform", `scale(${size})`);
    tag?.setAttribute("transform", `translate(${reach} ${-reach})`);
  });
  const r = run.radius * (moment.sizes ? 3 : 2) + 14 / moment.corrected.length;
  one("#corrected").replaceChildren(...moment.corrected.map(([cx, cy]) => shape("circle", { cx, cy, r })));
  showTicks("#picture .ticks.up", moment.up);
  one("#caption").textContent = moment.caption;
  one("#margin-key span").textContent = moment.marginName;
  one("#margin-key").hidden = !moment.margins;
  one("#before-key").hidden = !moment.before;
  one("#alpha-key").hidden = !moment.sizes;
}

// The widest gap, or the crossing hulls and their common point, or with {} neither.
function showProof({ gap, hulls, common }) {
  one("#gap").setAttribute("d", gap ?? "");
  all(".hull").forEach((hull, label) => hull.setAttribute("d", hulls?.[label] ?? ""));
  one("#common").setAttribute("transform", `translate(${common ?? 0})`);
  one("#common").toggleAttribute("hidden", !common);
  one("#common-key").hidden = !common;
  one("#gap-key").hidden = !gap;
}
