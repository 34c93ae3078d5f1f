// Builds elements. Text only ever becomes text nodes, so nothing that a player types can turn into markup.

export function h(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name || "div");
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (value === false || value === null || value === undefined) continue;
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key === "vars") for (const [css, to] of Object.entries(value)) element.style.setProperty(`--${css}`, to);
    else element.setAttribute(key, value === true ? "" : value);
  }
  element.append(...nodes(children));
  return element;
}

export const nodes = (children) => [children].flat(Infinity).filter((child) => child || child === 0);

const drawn = new WeakMap();

/** Fills `element` again only when `facts` have changed, which leaves taps, focus and animations undisturbed. */
export function redraw(element, facts, build) {
  const key = JSON.stringify(facts);
  if (drawn.get(element) === key) return;
  drawn.set(element, key);
  const controls = () => [...element.querySelectorAll("button")];
  const focused = controls().indexOf(document.activeElement);
  element.replaceChildren(...nodes(build()));
  controls()[focused]?.focus({ preventScroll: true });
}

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const times = (count, build) => Array.from({ length: count }, (_, index) => build(index));
