// A picture is a list of indices into `lines`: most lines stay the same from move to move.
const { lines, opening, steps, agent } = JSON.parse(document.getElementById("game").textContent);
const phone = matchMedia("(max-width: 639px)");
const byId = (id) => document.getElementById(id);
const last = steps.length - 1;
let place = 0;

function element(name, words, properties = {}) {
  return Object.assign(document.createElement(name), { textContent: words }, properties);
}

// What led to each position: the opening, and then each move's sentences.
const log = [[opening], ...steps.map((step) => step.sentences)].flatMap((sentences, at) =>
  sentences.map((words) => ({ at, line: element("li", words, { onclick: () => go(at) }) })),
);
byId("log").append(...log.map(({ line }) => line));

function odds([move, share], played) {
  const row = element("div", "", { className: move === played ? "played" : "" });
  row.append(element("span", move), element("span", `${(100 * share).toFixed(1)}%`));
  row.style.setProperty("--share", `${100 * share}%`);
  return row;
}

function go(to) {
  place = Math.max(0, Math.min(last, to));
  const step = steps[place];
  const picture = phone.matches ? step.narrow : step.wide;
  byId("table").innerHTML = picture.map((index) => lines[index]).join("");
  byId("place").value = place;
  byId("count").textContent = step.move ? `Move ${place + 1} of ${last}. Seat ${step.seat} will play` : "";
  byId("move").textContent = step.move || "The record ends here.";
  const value = typeof step.value === "number" ? ` values the position at ${step.value.toFixed(2)}, and` : "";
  byId("value").textContent = step.odds ? `In that seat, ${agent}${value} would play:` : "";
  byId("odds").replaceChildren(...(step.odds ?? []).map((each) => odds(each, step.move)));
  for (const { at, line } of log) line.className = at > place ? "later" : at === place ? "fresh" : "";
  byId("story").scrollTop = byId("story").scrollHeight;
  history.replaceState(null, "", `#${place}`);
}

byId("place").max = last;
byId("place").oninput = (event) => go(Number(event.target.value));
byId("first").onclick = () => go(0);
byId("back").onclick = () => go(place - 1);
byId("next").onclick = () => go(place + 1);
byId("last").onclick = () => go(last);
phone.onchange = () => go(place);
document.onkeydown = (event) => {
  const to = { ArrowLeft: place - 1, ArrowRight: place + 1, Home: 0, End: last }[event.key];
  if (to === undefined || event.altKey || event.metaKey) return;
  event.preventDefault();
  go(to);
};
go(parseInt(location.hash.slice(1), 10) || 0);
