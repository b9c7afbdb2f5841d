// A second press, by finger or by key, is never meant for a button that has just appeared.

import { byId } from "./table.js";

const SETTLE_MS = 450;
let timer;

// Call this whenever the panel's buttons change under the person's hand.
export function settle() {
  byId("panel").classList.add("settling");
  clearTimeout(timer);
  timer = setTimeout(() => byId("panel").classList.remove("settling"), SETTLE_MS);
}

function ignoreIfEarly(event) {
  const pressed = event.type === "click" || event.key === "Enter" || event.key === " ";
  const early = event.target.matches(".settling :is(#offers, #result, #remedies) :is(button, a)");
  if (pressed && (early || event.repeat || (event.detail > 1 && event.target.dataset.move))) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

for (const type of ["click", "keydown"]) window.addEventListener(type, ignoreIfEarly, { capture: true });
