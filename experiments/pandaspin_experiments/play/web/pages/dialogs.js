// The rules, the choice of a new game, and the list of this tab's earlier games.

import { byId, element } from "./table.js";

export function fillRules(rules) {
  const parts = Object.entries(rules).flatMap(([heading, paragraphs]) => [
    element("h3", heading),
    ...paragraphs.map((paragraph) => element("p", paragraph)),
  ]);
  byId("rules").firstElementChild.after(...parts);
}

// A browser may refuse storage. The list then lasts only until a reload.
let games = {};
try {
  games = JSON.parse(sessionStorage.games ?? "{}");
} catch {}

function store() {
  try {
    sessionStorage.games = JSON.stringify(games);
  } catch {}
}

export function remember(key, { choices, summary, made, to_move }) {
  const points = summary.seats.map(([name, score]) => `${name.toLowerCase()} ${score}`).join(", ");
  const against = [...new Set(choices.opponents)].join(", ");
  games[key] = { choices, made, words: `${to_move === null ? "Finished" : "In play"} against ${against}: ${points}` };
  store();
}

// Take a game off the list, and return what was known of it.
export function forget(key) {
  const game = Object.hasOwn(games, key) ? games[key] : undefined;
  delete games[key];
  store();
  return game;
}

const option = (name, value = name) => element("option", name, { value });

function opponentLabel(setup, index, chosen) {
  const select = element("select", "");
  const others = setup.agents.filter((name) => !setup.levels.includes(name));
  for (const [label, names] of [["Levels", setup.levels], ["Agents", others]]) {
    const group = element("optgroup", "", { label });
    group.append(...names.map((name) => option(name)));
    if (names.length) select.append(group);
  }
  select.value = setup.agents.includes(chosen) ? chosen : setup.opponents[0];
  const label = element("label", `Opponent ${index + 1}`);
  label.append(select);
  return label;
}

// A value is a list of animals with commas, or empty for all twelve.
function mandateOptions(setup, like) {
  const decks = new Set([setup, like].filter(({ mandate }) => mandate?.length > 1).map(({ mandate }) => mandate.join()));
  return [
    option("drawn each round", ""),
    ...[...decks].map((deck) => option(`drawn from ${deck.replaceAll(",", ", ")}`, deck)),
    ...setup.mandates.map((animal) => option(animal)),
  ];
}

function showEarlier(current) {
  const played = Object.entries(games).filter(([, game]) => game.made);
  const items = played.reverse().map(([key, { words }]) => {
    const item = element("li", key === current ? `${words} (this one)` : "");
    if (key !== current) item.append(element("a", words, { href: `#${key}` }));
    return item;
  });
  byId("earlier").replaceChildren(...items);
  byId("kept").textContent = items.length
    ? "These games stay open while the server runs and has room. Come back here to go on with one, or for its record and review."
    : "";
}

// Show the form, filled in `like` an earlier game. `deal` gets the choices.
export function askForGame(setup, like, current, deal) {
  const form = byId("choices").elements;
  const opponents = [0, 1, 2, 3].map((n) => opponentLabel(setup, n, like.opponents[n] ?? like.opponents[0]));
  byId("opponents").replaceChildren(...opponents);
  form.mandate.replaceChildren(...mandateOptions(setup, like));
  form.mandate.value = like.mandate?.join() ?? "";
  form.players.value = like.players;
  form.abilities.checked = like.abilities;
  form.variant.checked = like.variant;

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
    deal({
      players: Number(form.players.value),
      opponents: opponents.filter((label) => !label.hidden).map((label) => label.lastChild.value),
      abilities: form.abilities.checked,
      variant: form.variant.checked,
      mandate: form.mandate.value && !form.mandate.disabled ? form.mandate.value.split(",") : null,
    });
  };
  showEarlier(current);
  byId("new").showModal();
}
