// Edits the points, and asks the server what the perceptron makes of them.

const svg = one("#picture svg");
const HINTS = {
  add: "Click to add a point, or drag one. Click a ringed mistake to correct it next.",
  relabel: "Click a point to change its class, or drag it.",
  remove: "Click a point to remove it, or drag it.",
};
const DRAG_PIXELS = 4;
const PATIENCE_MS = 200; // for a run, after which the points are shown without it

let board = null; // the start's name, points as [across, up, label], and the picture's limits
let picks = []; // the rows to correct first
let tool = "positive";
let press = null; // while the pointer is down

async function ask(path) {
  const [form, kernel, order] = ["#form", "#kernel", "#order"].map((name) => one(name).value);
  const body = JSON.stringify({ ...board, form, kernel, order, picks, rate: one("#rate").valueAsNumber });
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(path, { method: "POST", headers, body }).catch(() => {
    throw new Error("The playground has stopped. Run `novikoff play` again.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

async function reporting(job) {
  try {
    await job();
    one("#problem").textContent = "";
  } catch (error) {
    one("#problem").textContent = error.message;
  }
}

// One question at a time. Of those that arise meanwhile, only the latest is asked.
let waiting = null;
let busy = false;

async function inTurn(job) {
  waiting = job;
  if (busy) return;
  document.body.setAttribute("aria-busy", (busy = true));
  while (waiting) {
    const next = waiting;
    waiting = null;
    await reporting(next);
  }
  document.body.setAttribute("aria-busy", (busy = false));
}

function showVerdict({ verdict, proof }) {
  one("#verdict").textContent = verdict;
  showProof(proof);
}

// Makes the run anew, and shows it just after this update. One that was at its end stays there.
function rerun(update = current > 0 && current === last() ? Infinity : 0) {
  pause();
  inTurn(async () => {
    const sketch = await (await ask("sketch")).json();
    const slow = setTimeout(() => present(sketch, 0), PATIENCE_MS);
    const answer = await ask("run").finally(() => clearTimeout(slow));
    present({ ...sketch, ...(await answer.json()) }, update);
  });
}

function present(answer, update) {
  if (waiting || press?.dragged) return; // the points have changed again
  board.limits = answer.limits;
  load(answer, answer.moments.findLastIndex((moment) => moment.number <= update));
  showVerdict(answer);
  one("#save-run").disabled = !answer.header.length;
}

function forgetPicks() {
  picks = [];
  if (one("#order").value === "picked") one("#order").value = "cyclic";
}

function changed() {
  forgetPicks();
  rerun();
}

function edited() {
  one("#start").value = ""; // so that the same start can be chosen again
  changed();
}

function pick(row) {
  const { number, wrong } = run.moments[current];
  if (busy || one("#form").value === "batch" || !wrong.includes(row)) return;
  picks = [...run.corrections.slice(0, number), row];
  one("#order").value = "picked";
  rerun(number + 1);
}

// The round numbers under the pointer, inside the picture.
function pointAt(event) {
  const box = svg.getBoundingClientRect();
  const shares = [(event.clientX - box.left) / box.width, (box.bottom - event.clientY) / box.height];
  return run.limits.map(([low, high], axis) => {
    const value = low + (high - low) * Math.max(0.02, Math.min(0.98, shares[axis]));
    const decimals = run.decimals[axis];
    return Number(`${Math.round(value * 10 ** decimals)}e${-decimals}`);
  });
}

function drag(row, point) {
  const [across, up] = run.limits.map(([low, high], axis) => (point[axis] - low) / (high - low));
  const { width, height } = svg.viewBox.baseVal;
  board.points[row].splice(0, 2, ...point);
  placeRow(row, across * width, (1 - up) * height);
  inTurn(async () => showVerdict(await (await ask("sketch")).json()));
}

function click(row, event) {
  const adds = tool === "positive" || tool === "negative";
  if (row === undefined) {
    if (!adds) return;
    board.points.push([...pointAt(event), Number(tool === "positive")]);
  } else if (adds) return pick(row);
  else if (tool === "relabel") board.points[row][2] = 1 - board.points[row][2];
  else board.points.splice(row, 1);
  edited();
}

svg.onpointerdown = (event) => {
  if (!run || event.button || !event.isPrimary) return;
  const drawn = event.target.closest("[data-row]");
  const row = drawn ? Number(drawn.dataset.row) : undefined;
  // Until the picture has caught up with a removal, its rows have their old numbers.
  if (drawn && rows.length > board.points.length) return;
  pause();
  press = { row, x: event.clientX, y: event.clientY, dragged: false };
  svg.setPointerCapture(event.pointerId);
};

svg.onpointermove = (event) => {
  if (press?.row === undefined || !event.isPrimary) return;
  press.dragged ||= Math.hypot(event.clientX - press.x, event.clientY - press.y) > DRAG_PIXELS;
  if (press.dragged) drag(press.row, pointAt(event));
};

svg.onpointerup = svg.onpointercancel = (event) => {
  if (!press || !event.isPrimary) return;
  const { row, dragged } = press;
  press = null;
  if (dragged) edited();
  else if (event.type === "pointerup") click(row, event);
};

function chooseTool(name) {
  tool = name;
  all("[data-tool]").forEach((button) => button.setAttribute("aria-pressed", button.dataset.tool === name));
  one("#hint").textContent = HINTS[name] ?? HINTS.add;
}

function startFrom(index) {
  board = structuredClone(given[index]);
  forgetPicks();
  rerun(0);
}

function save(name) {
  reporting(async () => {
    const href = URL.createObjectURL(await (await ask(name)).blob());
    Object.assign(element("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  });
}

function typedPoints() {
  const lines = one("#typed").value.replaceAll("−", "-").split("\n").filter((text) => text.trim());
  const points = lines.map((text) => text.trim().split(/[\s,;]+/).map(Number));
  const bad = points.findIndex((point) => point.length !== 3 || !point.every(isFinite) || point[2] ** 2 !== 1);
  one("#typed").setCustomValidity(bad < 0 ? "" : `"${lines[bad]}" is not two numbers and then 1 or -1.`);
  return points.map(([across, up, sign]) => [across, up, Number(sign > 0)]);
}

function openTyping() {
  one("#typed").value = board.points.map(([across, up, label]) => `${across}, ${up}, ${label || -1}\n`).join("");
  typedPoints();
  one("#typing").showModal();
}

function useTyped() {
  if (!one("#typed").validity.valid) return;
  board = { ...board, points: typedPoints(), limits: null };
  edited();
}

// A kernel needs the dual form, and a batch step has no order.
function chooseRun({ target }) {
  const [form, kernel] = [one("#form"), one("#kernel")];
  if (target === kernel && kernel.value !== "linear") form.value = "dual";
  if (form.value !== "dual") kernel.value = "linear";
  one("#order").disabled = form.value === "batch";
  changed();
}

all("[data-tool]").forEach((button) => (button.onclick = () => chooseTool(button.dataset.tool)));
all("#form, #kernel, #rate, #order").forEach((choice) => (choice.onchange = chooseRun));
one("#start").prepend(...given.map(({ start }) => element("option", start)));
one("#start").onchange = ({ target }) => startFrom(target.selectedIndex);
one("#save-points").onclick = () => save("points.csv");
one("#save-run").onclick = () => save("run.html");
one("#type").onclick = openTyping;
one("#typed").oninput = typedPoints;
one("#use").onclick = useTyped;
one("#working").prepend(one("#verdict"));
one("#start").selectedIndex = 0;
chooseTool(tool);
startFrom(0);
