// Everything on the page is built here, from nodes and never from markup, so no text can become HTML.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...nodes(children));
  return element;
}

const nodes = (children) => children.flat(Infinity).filter((child) => child != null && child !== false && child !== "");

function build(create, spec, rest) {
  const [tag, ...classes] = spec.split(".");
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  return fill(create(tag || "div"), { class: classes.join(" ") || null, ...attributes }, rest);
}

/** `h("p.muted", {title}, ...children)`. Strings among the children become text nodes. */
export const h = (spec, ...rest) => build((tag) => document.createElement(tag), spec, rest);
export const svg = (spec, ...rest) =>
  build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), spec, rest);

/** Replace an element's children, and keep the keyboard's place among them. */
export function replace(element, ...children) {
  const name = (it) => it.dataset.key ?? it.getAttribute("href") ?? it.textContent;
  const focused = element !== document.activeElement && element.contains(document.activeElement);
  const wanted = focused && name(document.activeElement);
  element.replaceChildren(...nodes(children));
  if (focused) [...element.querySelectorAll("a, button")].find((it) => name(it) === wanted)?.focus({ preventScroll: true });
}

/** An element whose `show(...data)` draws it anew, but only if the data has changed. */
export function region(spec, draw) {
  const element = h(spec);
  let drawn;
  element.show = (...data) => {
    const now = JSON.stringify(data);
    if (now !== drawn) replace(element, draw(...data));
    drawn = now;
  };
  return element;
}
