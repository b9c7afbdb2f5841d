// The cards that can be picked: the hand, or the cards of which one is to be taken.

import { showOffers } from "./offers.js";
import { settle } from "./presses.js";
import { byId, element, grouped, phone } from "./table.js";

let cards = []; // their elements. There are none if no move needs a card.
let moves = [];
let play;
let picked = [];
let hinted;

const movesWith = (names) => moves.filter((move) => names.every((name) => move.cards.includes(name)));
const isPlayable = (card) => movesWith([card.dataset.card]).length > 0;
const isPicked = (move) => move.cards.length === picked.length && movesWith(picked).includes(move);
const taking = () => byId("to-take").children.length > 0;

// Let the person in this seat choose among the legal moves. `toTake` are pictures of cards.
export function offer(seat, legal, toTake, onChoice) {
  [moves, play, hinted] = [legal, onChoice, undefined];
  byId("to-take").innerHTML = toTake.join(""); // the drawing escapes every name in it
  const place = taking() ? "#to-take" : `[data-hand="${seat}"]`;
  cards = moves.some((move) => move.cards.length) ? [...document.querySelectorAll(`${place} [data-card]`)] : [];
  byId("offers").classList.toggle("with-cards", cards.length > 0);
  for (const card of cards) {
    card.setAttribute("role", "button");
    card.setAttribute("aria-disabled", !isPlayable(card));
    card.setAttribute("tabindex", -1);
    card.onclick = () => toggle(card);
    card.onkeydown = (event) => {
      if (event.key !== " " && event.key !== "Enter") return;
      event.preventDefault();
      toggle(card);
    };
  }
  (cards.find(isPlayable) ?? cards[0])?.setAttribute("tabindex", 0);
  byId("offers").replaceChildren();
  byId("asking").scrollTop = 0;
  pick([]);
}

export function focusMoves() {
  const target = cards.find((card) => card.matches("[tabindex='0']")) ?? byId("offers").querySelector("button");
  target?.focus({ preventScroll: true });
}

// The arrows go along the cards, or along the buttons when the question needs no card.
export function moveFocus(step) {
  const buttons = [...byId("asking").querySelectorAll("button, a")].filter((each) => each.offsetParent);
  const row = cards.length && !byId("step") ? cards : buttons;
  const at = row.indexOf(document.activeElement);
  if (row === buttons) row.at(at < 0 ? 0 : (at + step) % row.length)?.focus();
  else if (at < 0) focusMoves();
  else focusCard(row.at((at + step) % row.length));
}

// The cards are one stop for Tab.
function focusCard(target) {
  for (const card of cards) card.setAttribute("tabindex", card === target ? 0 : -1);
  target.focus({ preventScroll: !taking() });
}

function toggle(card) {
  const name = card.dataset.card;
  if (picked.includes(name)) pick(picked.filter((other) => other !== name));
  else if (movesWith([...picked, name]).length) pick([...picked, name]);
  else if (isPlayable(card)) pick([name]);
  focusCard(card);
}

// A hint may come late, so it never takes the focus or replaces what the person has picked.
export function showHint(move) {
  hinted = moves.find((each) => each.move === move);
  if (picked.length) return showMarks();
  pick(hinted.cards);
  settle();
}

// For a person who asks again. Return whether there is a hint.
export function takeHint() {
  if (!hinted) return false;
  pick(hinted.cards);
  byId("offers").querySelector(".hinted").focus({ preventScroll: true });
  return true;
}

export function pick(names) {
  showPicked(names);
  showSuggestions(movesWith(picked).filter((move) => move.kind && move.cards.length > picked.length));
}

function showPicked(names) {
  picked = names;
  const [made, cardless] = [moves.filter((move) => picked.length && isPicked(move)), moves.filter((move) => !move.cards.length)];
  showOffers({ made, cardless, hinted, play });
  showMarks();
}

function showMarks() {
  for (const card of cards) {
    const name = card.dataset.card;
    card.setAttribute("aria-pressed", picked.includes(name));
    card.classList.toggle("idle", !movesWith([...picked, name]).length);
    card.classList.toggle("hinted", hinted?.cards.includes(name) ?? false);
  }
  byId("tip").textContent = tip();
}

function tip() {
  if (hinted?.cards.length && !isPicked(hinted)) return `Hint: ${hinted.words}. Press Hint again to pick the cards that are outlined in green.`;
  if (hinted) return `Hint: ${hinted.words}.`;
  if (taking()) return `Pick one of these ${cards.length}. The lowest comes first.`;
  if (!cards.length || (picked.length && moves.some(isPicked))) return "";
  return picked.length ? "Those make nothing yet. Pick more." : "Pick from the bright cards in your hand.";
}

// Choosing a suggestion leaves them all where they are, so a second tap only chooses it again.
function showSuggestions(larger) {
  const kinds = [...grouped(larger, (move) => move.kind).values()].map(([first]) => first);
  const largestFirst = kinds.sort((a, b) => b.cards.length - a.cards.length);
  const buttons = largestFirst.slice(0, phone.matches ? 3 : 6).map((move) => {
    const button = element("button", move.kind, { ariaPressed: "false" });
    button.onclick = () => {
      for (const other of buttons) other.ariaPressed = String(other === button);
      showPicked(move.cards);
      settle();
      const offers = [...byId("offers").children];
      (offers.find((each) => each.dataset.move === move.move) ?? offers[0]).focus({ preventScroll: true });
    };
    return button;
  });
  const some = kinds.length > buttons.length ? ", among others" : "";
  const lead = element("span", `${picked.length ? "With more cards" : "You could play"}${some}:`);
  byId("suggestions").replaceChildren(...(buttons.length ? [lead, ...buttons] : []));
}
