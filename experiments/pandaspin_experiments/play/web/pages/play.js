// The game's flow. The page knows no rules: the server draws the table and lists the legal moves.

import { askForGame, fillRules, forget, remember } from "./dialogs.js";
import { focusMoves, moveFocus, offer, pick } from "./hand.js";
import { byId, element, phone, showSummary } from "./table.js";

const RETRY_MS = 2000;
const SETTLE_MS = 300;
const [GONE, STALE, AGENT_FAILED] = [404, 409, 424];

let setup; // what the server was started with
let key = location.hash.slice(1); // the game's, kept in the address so that it survives a reload
let state;
let readRound = 0; // the last round whose result the person has left
let timer;
let moving = false; // a move is on its way to the server

async function call(path, method = "GET", body = undefined) {
  const url = new URL(`api/${path}`, location);
  if (phone.matches) url.searchParams.set("narrow", "");
  const headers = { "content-type": "application/json" };
  const response = await fetch(url, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error("the server does not answer; is pandaspin serve still running?");
  });
  if (response.ok && path.endsWith("/review")) return null;
  const data = await response.json().catch(() => ({ error: "the server failed; see its terminal" }));
  if (!response.ok || data.error) throw Object.assign(new Error(data.error), { status: response.status });
  return data;
}

const path = (route = "", game = key) => `games/${encodeURIComponent(game)}${route}`;

// Notices. One about a failure goes once a request succeeds; any other stays until it is closed.

function notify(words, remedies = {}, lasting = false) {
  byId("error").textContent = words && words[0].toUpperCase() + words.slice(1);
  byId("notice").hidden = !words;
  byId("notice").classList.toggle("lasting", lasting);
  const buttons = Object.entries(remedies).map(([name, remedy]) => {
    const onclick = () => {
      notify("");
      remedy();
    };
    return element("button", name, { onclick });
  });
  byId("remedies").replaceChildren(...buttons);
}

const inform = (words) => notify(words, { Close() {} }, true);

// Run a request for this game. If it fails, say why, and offer a way on.
async function attempt(request, remedies = {}) {
  const game = key;
  try {
    await request();
  } catch (error) {
    if (game !== key) return;
    if (error.status === GONE) {
      forget(game);
      notify("This game is no longer open on the server.", { "New game": newGame }, true);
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
  if (!byId("notice").matches(".lasting")) notify("");
  state = next;
  remember(key, state);
  show();
}

const update = () => attempt(load);

// The game.

async function begin(choices) {
  const [old, unplayed] = [key, state && !state.made];
  const { key: fresh } = await call("games", "POST", choices);
  const kept = state && !unplayed;
  history[kept ? "pushState" : "replaceState"](null, "", `#${fresh}`);
  [key, state, readRound] = [fresh, undefined, 0];
  clearTimeout(timer);
  notify("");
  byId("log").replaceChildren();
  if (unplayed) close(old);
  await update();
}

function close(game) {
  forget(game);
  call(path("", game), "DELETE").catch(() => {}); // if this fails, the server closes it in time
}

function newGame() {
  if (!setup) return;
  askForGame(setup, state?.choices ?? setup, key, (choices) =>
    begin(choices).catch((error) => notify(error.message, { "New game": newGame }, true)),
  );
}

async function play(move, event) {
  if (moving) return;
  moving = true;
  notify("");
  await attempt(() => load("/move", "POST", { move, made: state.made }));
  moving = false;
  settle(event);
}

// The second tap of a double one would land on the next question's buttons.
function settle(event) {
  if (!event.detail) return;
  byId("panel").classList.add("settling");
  setTimeout(() => byId("panel").classList.remove("settling"), SETTLE_MS);
}

function advance(more = {}) {
  const request = () => load("/advance", "POST", { told: state.log.length, ...more });
  return attempt(request, { [`Let ${setup.stand_in} take this turn`]: () => advance({ stand_in: true }) });
}

async function askHint() {
  if (byId("hint").disabled || moving) return;
  const [game, { made }] = [key, state];
  await attempt(async () => {
    const { move } = await call(path(`/hint?made=${made}`));
    if (game !== key || made !== state?.made) return;
    const hinted = state.moves.find((each) => each.move === move);
    pick(hinted.cards, hinted);
    byId("offers").querySelector(".hinted").focus();
  });
}

// The review takes the server a few seconds, and is opened once it is ready.
async function openReview(event) {
  event.preventDefault();
  const [link, game] = [byId("review"), key];
  if (link.ariaBusy) return;
  const words = link.textContent;
  [link.textContent, link.ariaBusy] = ["Reviewing…", "true"];
  await attempt(async () => {
    await call(path("/review"));
    if (game === key) location.assign(link.href);
  });
  [link.textContent, link.ariaBusy] = [words, null];
}

function show() {
  const paused = state.round_result?.round > readRound ? state.round_result : null;
  const over = state.to_move === null;
  const result = paused ?? state.game_result;
  const { picture, summary } = paused ?? state;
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
  offer(state.seat, paused ? [] : state.moves, play);
  if (result) byId("tip").textContent = result.note;
  showLog(paused ? state.log.slice(0, -1) : state.log); // the last line opens the next round

  const elsewhere = document.activeElement.closest("dialog, #story");
  if (document.body.matches(".keyboard") && !elsewhere) {
    if (result) byId(paused ? "go-on" : "review").focus();
    else focusMoves();
  }
  clearTimeout(timer);
  if (!result && !state.question) timer = setTimeout(advance, 1000 * setup.pause);
}

function showLog(sentences) {
  const log = byId("log");
  log.append(...sentences.slice(log.children.length).map((sentence) => element("li", sentence)));
  [...log.children].forEach((line, index) => line.classList.toggle("fresh", index >= state.seen));
  byId("story").scrollTop = byId("story").scrollHeight;
}

function onKey(event) {
  document.body.classList.add("keyboard");
  if (event.repeat && ["Enter", " ", "h", "H"].includes(event.key)) {
    event.preventDefault(); // a held key would answer the next question too
    event.stopPropagation();
    return;
  }
  if (!state || document.querySelector("dialog[open]") || event.ctrlKey || event.metaKey || event.altKey) return;
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step) {
    event.preventDefault();
    moveFocus(step);
  } else if (event.key === "Escape" && !byId("hint").disabled) {
    pick([]);
    focusMoves();
  } else if (event.key.toLowerCase() === "h") askHint();
}

async function openGame() {
  if (!setup) {
    setup = await call("setup");
    fillRules(setup.rules);
  }
  if (!key) return begin({});
  await load().catch(async (error) => {
    if (error.status !== GONE) throw error;
    const choices = forget(key)?.choices;
    await begin(choices ?? {}).catch(() => begin({})); // a restarted server may lack that opponent
    inform("That game is no longer open on the server, so here is a new one.");
  });
}

const start = () => attempt(openGame);

byId("hint").onclick = askHint;
byId("show-rules").onclick = () => byId("rules").showModal();
byId("show-new").onclick = byId("again").onclick = newGame;
byId("review").onclick = openReview;
byId("go-on").onclick = (event) => {
  readRound = state.round_result.round;
  show();
  settle(event);
};
phone.onchange = () => state && update();
window.onhashchange = () => location.reload();
document.onpointerdown = () => document.body.classList.remove("keyboard");
document.addEventListener("keydown", onKey, { capture: true });
start();
