// The page holds table.js and then this file, as one script.
// A picture is a list of indices into `lines`: most lines stay the same from move to move.
const game = JSON.parse(byId("game").textContent);
const { lines, opening, steps, agent, reviews } = game;
const last = steps.length - 1;
const GRAPH = { left: 32, top: 6, width: 302, height: 60 };
let place = 0; // among the steps
let followed = game.viewer ?? 0;

const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;

// Each line of the log opens the move that it tells.
const log = steps.flatMap((step, at) =>
  step.sentences.map((words, index) => {
    const line = element("li", words, { onclick: () => go(at) });
    if (!index) line.dataset.number = step.number;
    return { at, line };
  }),
);
byId("log").append(element("li", opening, { onclick: () => go(0) }), ...log.map(({ line }) => line));

function go(to) {
  place = Math.max(0, Math.min(last, to));
  const step = steps[place];
  byId("place").value = place;
  byId("count").textContent = step.move ? `${step.place}. ${step.summary.seats[step.seat][0]} will play` : "";
  byId("move").textContent = step.move || "The record ends here.";
  showSummary(step.summary, step.seat);
  const mistake = reviews[step.seat]?.mistakes.find(({ at }) => at === place);
  byId("better").textContent = mistake ? `Better${mistake.cards.length ? ", in green" : ""}: ${mistake.better}` : "";
  showOpinion(step);
  showChance();
  showTable(step, mistake?.cards ?? []);
  showLog();
  history.replaceState(null, "", `#${step.made}`);
}

function showTable(step, better) {
  const table = byId("table");
  table.innerHTML = (phone.matches ? step.narrow : step.wide).map((index) => lines[index]).join("");
  for (const [cards, mark] of [[step.cards, "played"], [better, "better"]]) {
    const drawn = (name) => table.querySelector(`[data-card="${name}"]`) ?? table.querySelector(`[data-cell="${name}"]`);
    for (const name of cards) drawn(name)?.classList.add(mark);
  }
  // A small screen shows the mover's cards, or at the end the banner that says who won.
  const shown = table.querySelector(step.seat === null ? "[data-trick]" : `[data-seat="${step.seat}"]`);
  const [box, frame] = [shown, table].map((each) => each.getBoundingClientRect());
  table.scrollTop += Math.max(0, box.bottom + 4 - frame.bottom) + Math.min(0, box.top - 4 - frame.top);
}

function showLog() {
  for (const { at, line } of log) line.className = at > place ? "later" : at === place ? "fresh" : "";
  const told = log.filter(({ at }) => at === Math.min(place, last - 1));
  for (const { line } of told.reverse()) line.scrollIntoView({ block: "nearest" });
}

function showOpinion(step) {
  const value = typeof step.value === "number" ? ` values the position at ${step.value.toFixed(2)}, and` : "";
  byId("value").textContent = step.odds ? `In that seat, ${agent}${value} would play:` : "";
  const rows = (step.odds ?? []).map(([move, share]) => {
    const row = element("div", "", { className: move === step.move ? "played" : "" });
    row.append(element("span", move), element("span", percent(share, 1)));
    row.style.setProperty("--share", percent(share, 1));
    return row;
  });
  byId("odds").replaceChildren(...rows);
  byId("odds").querySelector(".played")?.scrollIntoView({ block: "nearest" });
}

// The review of the followed seat.

const graphX = (at) => GRAPH.left + (GRAPH.width * at) / Math.max(last, 1);
const graphY = (chance) => GRAPH.top + GRAPH.height * (1 - chance);

function shape(name, attributes, words = "") {
  const made = document.createElementNS(byId("graph").namespaceURI, name);
  for (const [attribute, value] of Object.entries(attributes)) made.setAttribute(attribute, value);
  return Object.assign(made, { textContent: words });
}

function showReview() {
  const review = reviews[followed];
  byId("judged").hidden = !review;
  byId("unjudged").hidden = Boolean(review);
  if (!review) return;
  const { chances, mistakes, by } = review;
  const levels = [0, 0.5, 1].flatMap((chance) => [
    shape("path", { class: "level", d: `M${GRAPH.left} ${graphY(chance)}h${GRAPH.width}` }),
    shape("text", { x: GRAPH.left - 4, y: graphY(chance) + 3.5 }, percent(chance)),
  ]);
  const chanceAt = new Map(chances);
  byId("graph").replaceChildren(
    ...levels,
    shape("path", { id: "cursor" }),
    shape("polyline", { points: chances.map(([at, chance]) => `${graphX(at)},${graphY(chance)}`).join(" ") }),
    ...mistakes.map(({ at }) => shape("circle", { cx: graphX(at), cy: graphY(chanceAt.get(at)), r: 3.5 })),
  );
  byId("costliest").textContent = mistakes.length ? "Costliest moves (C)" : "No costly move was found.";
  byId("by").textContent = `Estimates: ${by}.`;
  const items = mistakes.map(({ at, words }) => {
    const button = element("button", ` ${words}`, { onclick: () => go(at) });
    button.prepend(element("b", `${steps[at].place}.`));
    const item = element("li", "");
    item.append(button);
    return item;
  });
  byId("mistakes").replaceChildren(...items);
}

function showChance() {
  const review = reviews[followed];
  if (!review) return;
  const [, chance] = review.chances.findLast(([at]) => at <= place) ?? [];
  byId("chance").textContent = `Winning chance${chance === undefined ? "" : `: ${percent(chance)}`}`;
  byId("cursor").setAttribute("d", `M${graphX(place)} ${GRAPH.top}v${GRAPH.height}`);
  review.mistakes.forEach(({ at }, index) => {
    const item = byId("mistakes").children[index];
    item.className = at === place ? "current" : "";
    if (at === place) item.scrollIntoView({ block: "nearest" });
  });
}

// Where the keys lead. With no such move, they stay.
const ownMoves = () => [...steps.keys()].filter((at) => steps[at].move && steps[at].seat === followed);
const nextOwn = () => ownMoves().find((at) => at > place) ?? place;
const previousOwn = () => ownMoves().findLast((at) => at < place) ?? place;

function nextCostly() {
  const places = (reviews[followed]?.mistakes ?? []).map(({ at }) => at);
  return places[(places.indexOf(place) + 1) % places.length] ?? place;
}

// A small screen has room for one of the three sections.
function showTab(name) {
  byId("side").dataset.tab = name;
  for (const tab of byId("tabs").children) tab.ariaPressed = String(tab.dataset.tab === name);
}

// The address counts the record's moves. With none, a person's review opens at the costliest.
function goToAddress() {
  const made = parseInt(location.hash.slice(1), 10);
  go(made >= 0 ? steps.findLastIndex((step) => step.made <= made) : (reviews[game.viewer]?.mistakes[0]?.at ?? 0));
}

byId("seat").append(...game.seats.map((name, seat) => element("option", name, { value: seat })));
byId("seat").value = followed;
byId("seat").onchange = (event) => {
  followed = Number(event.target.value);
  showReview();
  showChance();
};
Object.assign(byId("leave"), { href: game.back, hidden: !game.back });
byId("opinion").hidden = byId("tabs").children[1].hidden = !agent;
byId("tabs").onclick = ({ target }) => {
  if (target.dataset.tab) showTab(target.dataset.tab);
  go(place);
};
byId("graph").onclick = (event) => {
  const x = new DOMPoint(event.clientX, event.clientY).matrixTransform(byId("graph").getScreenCTM().inverse()).x;
  const near = reviews[followed].mistakes.find(({ at }) => Math.abs(graphX(at) - x) < 5);
  go(near?.at ?? Math.round(((x - GRAPH.left) / GRAPH.width) * last));
};
byId("place").max = last;
byId("place").oninput = (event) => go(Number(event.target.value));
byId("first").onclick = () => go(0);
byId("back").onclick = () => go(place - 1);
byId("next").onclick = () => go(place + 1);
byId("last").onclick = () => go(last);
byId("seat-back").onclick = () => go(previousOwn());
byId("seat-next").onclick = () => go(nextOwn());
phone.onchange = () => go(place);
window.onhashchange = goToAddress;
document.onkeydown = (event) => {
  const keys = { arrowleft: place - 1, arrowright: place + 1, home: 0, end: last };
  const to = { ...keys, n: nextOwn(), p: previousOwn(), c: nextCostly() }[event.key.toLowerCase()];
  if (to === undefined || event.altKey || event.metaKey || event.ctrlKey) return;
  event.preventDefault();
  go(to);
};
showTab(agent && !reviews[game.viewer] ? "opinion" : reviews[followed] ? "review" : "story");
showReview();
goToAddress();
