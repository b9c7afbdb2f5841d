// The game's flow. The page knows no rules: the server draws the table and lists the legal moves.

import { askForGame, fillRules, showEarlier } from "./dialogs.js";
import { focusMoves, moveFocus, offer, pick, showHint, takeHint } from "./hand.js";
import { settle } from "./presses.js";
import { byId, element, phone, showSummary } from "./table.js";

const RETRY_MS = 2000;
const POLL_MS = 100;
const [GONE, STALE, AGENT_FAILED] = [404, 409, 424];

let setup; // what the server was started with
let key = location.hash.slice(1); // the game's, kept in the address so that it survives a reload
let state;
let shown; // what tells the position on the page from any other
let hinting; // aborts the request for a hint
let logAtEnd = true; // the person is not reading back
let timer;
let moving = false; // a move is on its way to the server

async function call(path, method = "GET", body = undefined, signal = undefined) {
  const url = new URL(`api/${path}`, location);
  if (phone.matches) url.searchParams.set("narrow", "");
  const headers = { "content-type": "application/json" };
  const response = await fetch(url, { method, headers, body: JSON.stringify(body), signal }).catch(() => {
    throw new Error("the server does not answer; is pandaspin serve still running?");
  });
  if (response.ok && path.endsWith("/review")) return null;
  const data = await response.json().catch(() => ({ error: "the server failed; see its terminal" }));
  if (!response.ok || data.error) throw Object.assign(new Error(data.error), { status: response.status });
  return data;
}

const path = (route = "", game = key) => `games/${encodeURIComponent(game)}${route}`;

// Notices. A "lasting" one stays until it is closed. Any other goes once all is well again.

function notify(words, remedies = {}, kind = "") {
  byId("error").textContent = words && words[0].toUpperCase() + words.slice(1);
  if (words || !byId("notice").hidden) settle();
  Object.assign(byId("notice"), { hidden: !words, className: kind });
  const buttons = Object.entries(remedies).map(([name, remedy]) => {
    const onclick = () => {
      notify("");
      remedy();
    };
    return element("button", name, { onclick });
  });
  byId("remedies").replaceChildren(...buttons);
}

const inform = (words) => notify(words, { Close() {} }, "lasting");

// Run a request for this game. If it fails, say why, and offer a way on.
async function attempt(request, remedies = {}) {
  const game = key;
  try {
    await request();
  } catch (error) {
    if (game !== key) return;
    if (error.status === GONE) {
      notify(`${error.message}. Start it in the same folder as before, or with --games.`, { "New game": newGame }, "lasting");
    } else if (error.status === STALE) {
      await update();
      inform(`${error.message}. This is how it stands now.`);
    } else if (error.status === AGENT_FAILED) {
      notify(error.message, { "Try again": () => attempt(request, remedies), ...remedies });
    } else if (error.status < 500) {
      inform(error.message);
    } else {
      // The request may have got through, so ask for the game rather than repeat it.
      const retry = state ? update : start;
      notify(error.message, { "Try again": retry });
      clearTimeout(timer);
      if (!error.status) timer = setTimeout(retry, RETRY_MS);
    }
  }
}

// Requests do not wait for each other, so an answer may be of an older position or game.
async function load(route, method, body) {
  const game = key;
  const next = await call(path(route), method, body);
  if (game !== key || next.log.length < state?.log.length) return;
  state = next;
  if (state.slow) {
    if (!byId("notice").matches(".slow")) notify(`Seat ${state.to_move} is taking a long time.`, standIn(), "slow");
  } else if (!byId("notice").matches(".lasting")) notify("");

  const position = `${key} ${state.log.length} ${state.round_result?.round} ${phone.matches}`;
  const waiting = !state.round_result && !state.game_result && !state.question;
  clearTimeout(timer);
  if (waiting) timer = setTimeout(advance, position === shown ? POLL_MS : 1000 * setup.pause);
  if (position !== shown) show();
  shown = position;
}

const update = () => attempt(load);

// The game.

async function begin(choices) {
  const { key: fresh } = await call("games", "POST", choices);
  history[state?.made ? "pushState" : "replaceState"](null, "", `#${fresh}`);
  [key, state, logAtEnd] = [fresh, undefined, true];
  clearTimeout(timer);
  notify("");
  byId("log").replaceChildren();
  await update();
}

function newGame() {
  if (!setup) return;
  askForGame(setup, state?.choices ?? setup, (choices) => {
    settle();
    begin(choices).catch((error) => notify(error.message, { "New game": newGame }, "lasting"));
  });
  attempt(async () => showEarlier((await call("games")).games, key));
}

// One at a time, as the next press was meant for the position that is still shown.
async function send(route, body) {
  if (moving) return;
  moving = true;
  notify("");
  await attempt(() => load(route, "POST", body));
  moving = false;
}

const play = (move) => send("/move", { move, made: state.made });
const standIn = () => ({ [`Let ${setup.stand_in} take this turn`]: () => advance({ stand_in: true }) });
const advance = (more = {}) => attempt(() => load("/advance", "POST", { told: state.log.length, ...more }), standIn());

async function askHint() {
  if (byId("hint").disabled || moving || hinting || takeHint()) return;
  const { signal } = (hinting = new AbortController());
  [byId("hint").ariaBusy, byId("working").hidden] = ["true", false];
  await attempt(async () => {
    try {
      showHint((await call(path(`/hint?made=${state.made}`), "GET", undefined, signal)).move);
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  });
  if (!signal.aborted) stopHinting();
}

function stopHinting() {
  hinting?.abort();
  [hinting, byId("hint").ariaBusy, byId("working").hidden] = [undefined, null, true];
}

// Follow a link only once the server has shown that it can answer, so that a failure is told.
async function follow(event, route, meanwhile) {
  event.preventDefault();
  const [link, game, words] = [event.target, key, event.target.textContent];
  if (link.ariaBusy) return;
  [link.textContent, link.ariaBusy] = [meanwhile ?? words, "true"];
  await attempt(async () => {
    await call(path(route));
    if (game === key) location.assign(link.href);
  });
  [link.textContent, link.ariaBusy] = [words, null];
}

function show() {
  const paused = state.round_result;
  const over = state.to_move === null;
  const result = paused ?? state.game_result;
  const { picture, summary } = paused ?? state;
  settle();
  stopHinting();
  byId("table").innerHTML = picture; // the drawing escapes every name in it
  byId("table").scrollTop = 0;
  showSummary(summary, paused ? null : state.to_move);
  byId("question").textContent =
    paused?.heading ?? (over ? state.log.at(-1) : (state.question ?? `Seat ${state.to_move} is playing…`));
  byId("points").replaceChildren(...(result?.points ?? []).map((line) => element("li", line)));
  byId("go-on").hidden = !paused;
  byId("ending").hidden = !over;
  byId("wait").hidden = over;
  byId("hint").disabled = Boolean(paused) || !state.question;
  byId("record").href = `api/${path("/record")}`;
  byId("review").href = `api/${path("/review")}`;
  byId("command").textContent = `pandaspin replay ${state.game_result?.file}`;
  offer(state.seat, paused ? [] : state.moves, paused ? [] : state.to_take, play);
  if (result) byId("tip").textContent = result.note;
  showLog(paused ? state.log.slice(0, -1) : state.log); // the last line opens the next round

  const elsewhere = document.activeElement.closest("dialog, #story");
  if (document.body.matches(".keyboard") && !elsewhere) {
    if (result) byId(paused ? "go-on" : "review").focus();
    else focusMoves();
  }
}

function showLog(sentences) {
  const log = byId("log");
  log.append(...sentences.slice(log.children.length).map((sentence) => element("li", sentence)));
  [...log.children].forEach((line, index) => line.classList.toggle("fresh", index >= state.seen));
  if (logAtEnd) byId("story").scrollTop = byId("story").scrollHeight;
}

function onKey(event) {
  document.body.classList.add("keyboard");
  if (!state || document.querySelector("dialog[open]") || event.ctrlKey || event.metaKey || event.altKey) return;
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step) {
    event.preventDefault();
    moveFocus(step);
  } else if (event.key === "Escape" && !byId("hint").disabled) {
    pick([]);
    focusMoves();
  } else if (event.key.toLowerCase() === "h" && !event.repeat) askHint();
}

async function openGame() {
  if (!setup) {
    setup = await call("setup");
    fillRules(setup.rules);
  }
  if (!key) return begin({});
  await load().catch(async (error) => {
    if (error.status !== GONE) throw error;
    await begin({});
    inform("This server does not have that game, so here is a new one.");
  });
}

const start = () => attempt(openGame);

byId("hint").onclick = askHint;
byId("story").onscroll = ({ target }) => {
  if (target.clientHeight) logAtEnd = target.scrollHeight - target.scrollTop - target.clientHeight < 8;
};
byId("show-rules").onclick = () => byId("rules").showModal();
byId("show-new").onclick = byId("again").onclick = newGame;
byId("review").onclick = (event) => follow(event, "/review", "Reviewing: 10 to 30 s…");
byId("record").onclick = (event) => follow(event, "/record");
byId("go-on").onclick = () => send("/go-on", { round: state.round_result.round });
phone.onchange = () => state && update();
window.onhashchange = () => location.reload();
document.onpointerdown = () => document.body.classList.remove("keyboard");
document.onkeydown = onKey;
start();
