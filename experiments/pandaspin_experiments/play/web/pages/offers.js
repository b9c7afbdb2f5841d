// The buttons for the moves that the picked cards make. Many moves are asked for step by step.

import { settle } from "./presses.js";
import { byId, element, grouped } from "./table.js";

const FEW = 2; // so many moves of one kind get a button each

// `made` need the picked cards, and `cardless` need none. `play` gets the move that is chosen.
export function showOffers({ made, cardless, hinted, play }) {
  const moveButton = (move, words = move.words) => {
    const button = element("button", words, { onclick: () => play(move.move), ariaLabel: move.words });
    button.dataset.move = move.move;
    button.classList.toggle("primary", made.length === 1 && move === made[0]);
    button.classList.toggle("hinted", move === hinted);
    button.classList.toggle("cardless", cardless.includes(move));
    return button;
  };

  // The buttons for moves that share their first answers.
  const buttonsFor = (moves, answers) =>
    [...grouped(moves, (move) => move.steps[answers.length]?.[0])].flatMap(([answer, group]) => {
      if (!answers.length && (!answer || group.length <= FEW)) return group.map((move) => moveButton(move));
      if (!answer) return group.map((move) => moveButton(move, move.last));
      return element("button", answer, { onclick: () => step([...answers, answer]) });
    });

  const ask = (answers) => {
    if (!answers.length) {
      const [first, rest] = [made.filter((move) => move === hinted), made.filter((move) => move !== hinted)];
      return fill([...first.map((move) => moveButton(move)), ...buttonsFor(rest, []), ...cardless.map((move) => moveButton(move))]);
    }
    const moves = made.filter((move) => answers.every((answer, at) => move.steps[at]?.[0] === answer));
    const back = element("button", "Back", { onclick: () => step(answers.slice(0, -1)), className: "back" });
    fill([element("p", moves[0].steps[answers.length - 1][1], { id: "step" }), ...buttonsFor(moves, answers), back]);
  };

  const step = (answers) => {
    ask(answers);
    settle();
    byId("offers").querySelector("button").focus({ preventScroll: true });
  };

  ask([]);
}

// A button that had the focus keeps it.
function fill(parts) {
  const offers = byId("offers");
  const focused = offers.contains(document.activeElement) && document.activeElement.textContent;
  offers.replaceChildren(...parts);
  parts.find((part) => part.textContent === focused)?.focus({ preventScroll: true });
}
