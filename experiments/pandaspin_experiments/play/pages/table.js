// What the pages of play and of a replay share.

export const phone = matchMedia("(max-width: 639px), (max-width: 849px) and (max-height: 520px)");
export const byId = (id) => document.getElementById(id);

export function element(name, words, properties = {}) {
  return Object.assign(document.createElement(name), { textContent: words }, properties);
}

// A map from each key to its items, in order.
export function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return groups;
}

// A small screen scrolls the table, so the mandate, the points and the bet to beat stay above it.
export function showSummary({ mandate, ability, bet, seats }, toMove) {
  const rule = element("p", ` ${ability}`, { hidden: !mandate });
  rule.prepend(element("b", mandate));
  const list = element("ul", "", { className: seats.length > 2 ? "crowded" : "" });
  seats.forEach(([name, points, cards], seat) => {
    const item = element("li", `${name}: `, { className: seat === toMove ? "moving" : "" });
    const unit = seats.length < 5 ? " pt" : ""; // five seats leave no room for it
    item.append(element("b", points + unit), element("span", ` ${cards} card${cards === 1 ? "" : "s"}`));
    list.append(item);
  });
  byId("summary").replaceChildren(rule, list, element("p", bet, { id: "to-beat", hidden: !bet }));
}
