// What the pages of play and of a replay share.

export const phone = matchMedia("(max-width: 639px)");
export const byId = (id) => document.getElementById(id);

export function element(name, words, properties = {}) {
  return Object.assign(document.createElement(name), { textContent: words }, properties);
}

// A small screen scrolls the table, so the mandate and the points stay above it.
export function showGlance({ mandate, ability, seats }, toMove) {
  const rule = element("p", ` ${ability}`, { hidden: !mandate });
  rule.prepend(element("b", mandate));
  const list = element("ul", "", { className: seats.length > 2 ? "crowded" : "" });
  seats.forEach(([name, points, cards], seat) => {
    const item = element("li", `${name}: `, { className: seat === toMove ? "moving" : "" });
    item.append(element("b", `${points} pt`), element("span", ` ${cards} card${cards === 1 ? "" : "s"}`));
    list.append(item);
  });
  byId("glance").replaceChildren(rule, list);
}
