// The page knows no rules: the server draws the table and lists the legal moves.

const MOST_SUGGESTIONS = 10;
const phone = matchMedia("(max-width: 639px)");
const byId = (id) => document.getElementById(id);

let setup; // what the server was started with
let key = location.hash.slice(1); // the game's, kept in the address so that it survives a reload
let state;
let picked = [];
let timer;
let busy = 0; // requests under way

function element(name, words, properties = {}) {
  return Object.assign(document.createElement(name), { textContent: words }, properties);
}

async function call(path, method = "GET", body = undefined) {
  const response = await fetch(`api/${path}${phone.matches ? "?narrow" : ""}`, {
    method,
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  }).catch(() => {
    throw new Error("the server does not answer; is pandaspin serve still running?");
  });
  const data = await response.json().catch(() => ({ error: "the server failed; see its terminal" }));
  if (!response.ok) throw Object.assign(new Error(data.error), { status: response.status });
  return data;
}

// Requests go one after another, so that an old answer never replaces a newer one.
let queue = Promise.resolve();
function act(work) {
  busy += 1;
  queue = queue.then(work).catch(report).finally(() => (busy -= 1));
}

function report(error) {
  byId("error").textContent = error.message[0].toUpperCase() + error.message.slice(1);
}

// The game.

async function begin(choices) {
  const old = key;
  ({ key } = await call("games", "POST", choices));
  history.replaceState(null, "", `#${key}`);
  if (old) await call(`games/${encodeURIComponent(old)}`, "DELETE");
  byId("log").replaceChildren();
  await refresh();
}

async function refresh() {
  show(await call(`games/${encodeURIComponent(key)}`));
}

function play(move) {
  if (busy) return;
  act(async () => {
    try {
      show(await call(`games/${key}/move`, "POST", { move, made: state.made }));
    } catch (error) {
      if (error.status === 409) await refresh();
      throw error;
    }
  });
}

function askHint() {
  if (busy || !state.moves.length) return;
  act(async () => {
    const { move } = await call(`games/${key}/hint`);
    const hinted = state.moves.find((each) => each.move === move);
    pick(hinted.cards, hinted);
    byId("offers").querySelector(".hinted").focus();
  });
}

function show(next) {
  state = next;
  byId("error").textContent = "";
  byId("table").innerHTML = state.picture; // the drawing escapes every name in it
  const over = state.to_move === null;
  byId("question").textContent = over
    ? state.log.at(-1)
    : (state.question ?? `Seat ${state.to_move} is playing…`);
  byId("ending").hidden = !over;
  byId("wait").hidden = over;
  byId("hint").disabled = !state.question;
  byId("record").href = `api/games/${key}/record`;
  showLog();
  armHand();
  pick([]);
  takeFocus(over ? byId("again") : (hand().find(isPlayable) ?? byId("offers").firstChild));

  clearTimeout(timer);
  if (!over && !state.question) {
    const advance = async () => show(await call(`games/${key}/advance`, "POST", {}));
    timer = setTimeout(() => act(advance), 1000 * setup.pause);
  }
}

function takeFocus(target) {
  const elsewhere = document.activeElement.closest("dialog, header, #story");
  if (document.body.matches(".keyboard") && !elsewhere) target?.focus({ preventScroll: true });
}

function showLog() {
  const log = byId("log");
  log.append(...state.log.slice(log.children.length).map((sentence) => element("li", sentence)));
  [...log.children].forEach((line, index) => line.classList.toggle("fresh", index >= state.seen));
  byId("story").scrollTop = byId("story").scrollHeight;
}

// The hand, and the moves that the picked cards make.

const hand = () => [...document.querySelectorAll(`[data-hand="${state.seat}"] [data-card]`)];
const movesWith = (cards) => state.moves.filter((move) => cards.every((card) => move.cards.includes(card)));
const needsCards = () => state.moves.some((move) => move.cards.length);
const isPlayable = (card) => movesWith([card.dataset.card]).length > 0;

function armHand() {
  if (!needsCards()) return;
  const cards = hand();
  cards.forEach((card, index) => {
    card.setAttribute("role", "button");
    card.setAttribute("aria-disabled", !isPlayable(card));
    card.setAttribute("tabindex", -1);
    card.onclick = () => toggle(card);
    card.onkeydown = (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (step) focusCard(cards.at((index + step) % cards.length));
      else if (event.key === " " || event.key === "Enter") toggle(card);
      else return;
      event.preventDefault();
    };
  });
  (cards.find(isPlayable) ?? cards[0])?.setAttribute("tabindex", 0);
}

// The hand is one stop for Tab, and the arrows move within it.
function focusCard(target) {
  for (const card of hand()) card.setAttribute("tabindex", card === target ? 0 : -1);
  target.focus({ preventScroll: true });
}

function toggle(card) {
  const name = card.dataset.card;
  if (picked.includes(name)) pick(picked.filter((other) => other !== name));
  else if (movesWith([...picked, name]).length) pick([...picked, name]);
  else if (isPlayable(card)) pick([name]);
  focusCard(card);
}

function pick(cards, hinted = null) {
  picked = cards;
  for (const card of needsCards() ? hand() : []) {
    card.setAttribute("aria-pressed", picked.includes(card.dataset.card));
    card.classList.toggle("idle", !movesWith([...picked, card.dataset.card]).length);
  }
  const possible = movesWith(picked);
  const made = possible.filter((move) => picked.length && move.cards.length === picked.length);
  showOffers(made, hinted);
  showSuggestions(possible.filter((move) => move.kind && move.cards.length > picked.length));
  byId("tip").textContent = tip(made, hinted);
  byId("panel").scrollTop = 0;
}

function tip(made, hinted) {
  if (state.to_move === null) return state.log.at(-2);
  if (hinted) return `Hint: ${hinted.words}.`;
  if (made.length || !needsCards()) return "";
  return picked.length ? "Those make nothing yet. Pick more." : "Pick from the bright cards in your hand.";
}

function showOffers(made, hinted) {
  const cardless = state.moves.filter((move) => !move.cards.length);
  const buttons = [...made, ...cardless].map((move) => {
    // The second click of a double one would answer the next question.
    const onclick = (event) => event.detail <= 1 && play(move.move);
    const button = element("button", move.words, { onclick });
    button.dataset.move = move.move;
    button.classList.toggle("primary", made.length === 1 && move === made[0]);
    button.classList.toggle("hinted", move === hinted);
    return button;
  });
  byId("offers").replaceChildren(...buttons);
}

function showSuggestions(moves) {
  const kinds = new Map();
  for (const move of moves) {
    if (!kinds.has(move.kind)) kinds.set(move.kind, move);
  }
  const largestFirst = [...kinds.values()].sort((a, b) => b.cards.length - a.cards.length);
  const buttons = largestFirst.slice(0, MOST_SUGGESTIONS).map((move) => {
    const choose = () => {
      pick(move.cards);
      byId("offers").firstChild.focus();
    };
    return element("button", move.kind, { onclick: choose });
  });
  const some = kinds.size > buttons.length ? ", among others" : "";
  const lead = element("span", `${picked.length ? "With more cards" : "You could play"}${some}:`);
  byId("suggestions").replaceChildren(...(buttons.length ? [lead, ...buttons] : []));
}

// The dialogs.

function fillRules() {
  const parts = Object.entries(setup.rules).flatMap(([heading, paragraphs]) => [
    element("h3", heading),
    ...paragraphs.map((paragraph) => element("p", paragraph)),
  ]);
  byId("rules").firstElementChild.after(...parts);
}

function fillChoices() {
  const form = byId("choices").elements;
  const option = (name) => element("option", name, { value: name });
  const opponents = [0, 1, 2, 3].map((index) => {
    const select = element("select", "");
    select.append(...setup.agents.map(option));
    select.value = setup.opponents[index] ?? setup.opponents[0];
    const label = element("label", `Opponent ${index + 1}`);
    label.append(select);
    return label;
  });
  byId("opponents").append(...opponents);
  form.mandate.append(...setup.mandates.map(option));
  form.players.value = setup.opponents.length + 1;
  form.abilities.checked = setup.abilities;
  form.variant.checked = setup.variant;

  const adjust = () => {
    opponents.forEach((label, index) => (label.hidden = index + 1 >= form.players.value));
    form.mandate.disabled = !form.abilities.checked && !form.variant.checked;
  };
  adjust();
  byId("choices").onchange = adjust;
  byId("choices").onsubmit = (event) => {
    event.preventDefault();
    byId("new").close();
    document.activeElement.blur();
    const choices = {
      players: Number(form.players.value),
      opponents: opponents.filter((label) => !label.hidden).map((label) => label.lastChild.value),
      abilities: form.abilities.checked,
      variant: form.variant.checked,
      mandate: form.mandate.disabled ? null : form.mandate.value || undefined,
    };
    act(() => begin(choices));
  };
}

byId("hint").onclick = askHint;
byId("show-rules").onclick = () => byId("rules").showModal();
byId("show-new").onclick = byId("again").onclick = () => byId("new").showModal();
phone.onchange = () => act(refresh);
window.onhashchange = () => location.reload();
document.onpointerdown = () => document.body.classList.remove("keyboard");
document.onkeydown = (event) => {
  document.body.classList.add("keyboard");
  if (!state || document.querySelector("dialog[open]") || event.ctrlKey || event.metaKey) return;
  if (event.key === "Escape") pick([]);
  if (event.key.toLowerCase() === "h") askHint();
};

act(async () => {
  setup = await call("setup");
  fillRules();
  fillChoices();
  if (!key) return begin({});
  await refresh().catch(async (error) => {
    if (error.status !== 404) throw error;
    key = "";
    await begin({});
    throw new Error("that game is no longer open, so here is a new one.");
  });
});
