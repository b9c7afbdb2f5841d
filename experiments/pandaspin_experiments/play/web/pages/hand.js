// The hand, and the moves that the picked cards make.

import { byId, element, phone } from "./table.js";

let seat;
let moves = [];
let play;
let picked = [];

const hand = () => [...document.querySelectorAll(`[data-hand="${seat}"] [data-card]`)];
const movesWith = (cards) => moves.filter((move) => cards.every((card) => move.cards.includes(card)));
const needsCards = () => moves.some((move) => move.cards.length);
const isPlayable = (card) => movesWith([card.dataset.card]).length > 0;

// Let the person in this seat choose among the legal moves. `onChoice` gets the move and the click.
export function offer(ownSeat, legal, onChoice) {
  [seat, moves, play] = [ownSeat, legal, onChoice];
  const cards = needsCards() ? hand() : [];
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
  pick([]);
}

export function focusMoves() {
  const target = hand().find((card) => card.matches("[tabindex='0']")) ?? byId("offers").firstChild;
  target?.focus({ preventScroll: true });
}

// The arrows go along the hand, or along the buttons when no move needs a card.
export function moveFocus(step) {
  const buttons = [...byId("asking").querySelectorAll("button, a")].filter((each) => each.offsetParent);
  const row = needsCards() ? hand() : buttons;
  const at = row.indexOf(document.activeElement);
  if (!needsCards()) row.at(at < 0 ? 0 : (at + step) % row.length)?.focus();
  else if (at < 0) focusMoves();
  else focusCard(row.at((at + step) % row.length));
}

// The hand is one stop for Tab.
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

export function pick(cards, hinted = null) {
  showPicked(cards, hinted);
  showSuggestions(movesWith(picked).filter((move) => move.kind && move.cards.length > picked.length));
}

function showPicked(cards, hinted) {
  picked = cards;
  for (const card of needsCards() ? hand() : []) {
    card.setAttribute("aria-pressed", picked.includes(card.dataset.card));
    card.classList.toggle("idle", !movesWith([...picked, card.dataset.card]).length);
  }
  const made = movesWith(picked).filter((move) => picked.length && move.cards.length === picked.length);
  showOffers(made, hinted);
  byId("tip").textContent = tip(made, hinted);
  byId("asking").scrollTop = 0;
}

function tip(made, hinted) {
  if (hinted) return `Hint: ${hinted.words}.`;
  if (made.length || !needsCards()) return "";
  return picked.length ? "Those make nothing yet. Pick more." : "Pick from the bright cards in your hand.";
}

function showOffers(made, hinted) {
  const cardless = moves.filter((move) => !move.cards.length);
  const buttons = [...made, ...cardless].map((move) => {
    // The second click of a double one is never meant for a button that has just appeared.
    const onclick = (event) => event.detail <= 1 && play(move.move, event);
    const button = element("button", move.words, { onclick });
    button.dataset.move = move.move;
    button.classList.toggle("primary", made.length === 1 && move === made[0]);
    button.classList.toggle("hinted", move === hinted);
    return button;
  });
  byId("offers").replaceChildren(...buttons);
}

// Choosing a suggestion leaves them all where they are, so a second tap only chooses it again.
function showSuggestions(larger) {
  const kinds = new Map();
  for (const move of larger) {
    if (!kinds.has(move.kind)) kinds.set(move.kind, move);
  }
  const largestFirst = [...kinds.values()].sort((a, b) => b.cards.length - a.cards.length);
  const buttons = largestFirst.slice(0, phone.matches ? 3 : 6).map((move) => {
    const button = element("button", move.kind, { ariaPressed: "false" });
    button.onclick = () => {
      for (const other of buttons) other.ariaPressed = String(other === button);
      showPicked(move.cards);
      byId("offers").firstChild.focus();
    };
    return button;
  });
  const some = kinds.size > buttons.length ? ", among others" : "";
  const lead = element("span", `${picked.length ? "With more cards" : "You could play"}${some}:`);
  byId("suggestions").replaceChildren(...(buttons.length ? [lead, ...buttons] : []));
}
