// Small helpers for finding and making elements.

export function byId(id) {
  return document.getElementById(id);
}

/** Makes an element that has these properties and children. */
export function makeElement(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}
