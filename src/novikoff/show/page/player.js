// Steps through the moments of a run.

let run = null;
let current = 0; // among the run's moments, which may be a sample of its updates
let timer = null;
let tableLines = []; // of each moment but the first

const last = () => run.moments.length - 1;

function line(tag, cells) {
  return element("tr", ...cells.map((cell) => element(tag, cell)));
}

function table(header, lines) {
  return element("table", element("thead", line("th", header)), element("tbody", ...lines));
}

function skipLine(count) {
  const made = line("td", [`⋮ ${count.toLocaleString("en")} update${count > 1 ? "s" : ""} not shown`]);
  made.className = "skip";
  made.firstChild.colSpan = run.header.length;
  return made;
}

function setTables() {
  tableLines = run.moments.slice(1).map((moment) => line("td", moment.cells));
  const lines = tableLines.flatMap((made, index) => {
    const skipped = run.moments[index + 1].number - run.moments[index].number - 1;
    made.onclick = () => goTo(index + 1);
    return skipped ? [skipLine(skipped), made] : made;
  });
  one("#table").replaceChildren(table(run.header, lines));
  const [title, [header, values] = []] = run.gram;
  const gram = title ? [element("p", title), table(header, values.map((cells) => line("td", cells)))] : [];
  one("#gram").replaceChildren(...gram);
}

function setCurve() {
  one("#curve polyline").setAttribute("points", run.curve.points.join(" "));
  showTicks("#curve .ticks.across", run.curve.across);
  showTicks("#curve .ticks.up", run.curve.up);
  makeRoom("#curve", run.curve.up);
}

function load(newRun, index = 0) {
  run = newRun;
  for (const name of ["setting", "sample", "ending"]) one(`#${name}`).textContent = run[name];
  one("#slider").max = last();
  setPicture(run);
  setTables();
  setCurve();
  goTo(index);
}

function markTableLine() {
  tableLines.forEach((made, index) => made.setAttribute("aria-current", index + 1 === current));
  const box = one("#table");
  box.scrollTop = (tableLines[current - 1]?.offsetTop ?? 0) - box.clientHeight / 2;
}

function show(index) {
  current = Math.max(0, Math.min(last(), index));
  const moment = run.moments[current];
  const ended = current === last();
  const [x, y] = run.curve.points[current];
  showPicture(run, moment);
  showProof(ended || run.proofThroughout ? run.proof : {});
  one("#headline").textContent = moment.headline;
  one("#ending").hidden = !ended;
  one("#sums").replaceChildren(
    ...moment.sums.flatMap(([rule, numbers]) => [element("dt", rule), element("dd", numbers)]),
  );
  markTableLine();
  Object.assign(one("#now").style, { left: `${x}%`, top: `${y}%` });
  one("#slider").value = current;
  one("#slider").setAttribute("aria-valuetext", moment.headline);
  one("#back").setAttribute("aria-disabled", current === 0);
  one("#next").setAttribute("aria-disabled", ended);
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
  if (current === last()) show(0);
  one("#play").textContent = "Pause";
  const wait = Math.max(120, Math.min(1200, 20000 / last()));
  timer = setInterval(() => (current + 1 < last() ? show(current + 1) : goTo(last())), wait);
}

const keys = {
  ArrowLeft: () => goTo(current - 1),
  ArrowRight: () => goTo(current + 1),
  Home: () => goTo(0),
  End: () => goTo(last()),
  " ": playOrPause, // also after a click on a button, which Enter presses
};

function onKey(event) {
  const typing = event.target.closest("dialog, select, input:not(#slider)");
  if (!keys[event.key] || typing || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault(); // on release too, when a space would press the button
  if (event.type === "keydown") keys[event.key]();
}

document.addEventListener("keydown", onKey);
document.addEventListener("keyup", onKey);
one("#back").onclick = keys.ArrowLeft;
one("#next").onclick = keys.ArrowRight;
one("#play").onclick = playOrPause;
one("#slider").oninput = (event) => goTo(event.target.valueAsNumber);
one("#table").onpointerdown = pause; // or the line would scroll away before it is released
