// The rules, the choice of a new game, and the list of earlier games.

import { byId, element } from "./table.js";

export function fillRules(rules) {
  const parts = Object.entries(rules).flatMap(([heading, paragraphs]) => [
    element("h3", heading),
    ...paragraphs.map((paragraph) => element("p", paragraph)),
  ]);
  byId("rules").append(...parts);
}

const option = (name, value = name) => element("option", name, { value });

function opponentLabel(setup, index, chosen) {
  const select = element("select", "");
  const others = setup.agents.filter((name) => !Object.hasOwn(setup.levels, name));
  for (const [label, names] of [["Levels", Object.keys(setup.levels)], ["Agents, for researchers", others]]) {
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
    ...Object.keys(setup.mandates).map((animal) => option(animal)),
  ];
}

export function showEarlier(games, current) {
  const items = games.map(({ key, words }) => {
    const item = element("li", key === current ? `${words} (this one)` : "");
    if (key !== current) item.append(element("a", words, { href: `#${key}` }));
    return item;
  });
  byId("earlier").replaceChildren(...items);
  byId("kept").textContent = items.length ? "The server keeps your games. Open one to go on with it, or for its review and record." : "";
}

// Show the form, filled in `like` an earlier game. `deal` gets the choices.
export function askForGame(setup, like, deal) {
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
    byId("about-mandate").textContent = form.mandate.disabled
      ? "With both boxes off, there is no mandate."
      : (setup.mandates[form.mandate.value] ?? "A round's mandate is an animal. Its white cards are heralds, which give you its ability.");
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
  const levels = Object.entries(setup.levels).map(([name, words]) => `${name} ${words}`);
  byId("about-levels").textContent = `The levels: ${levels.join("; ")}.`;
  showEarlier([]);
  byId("new").showModal();
}
