/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Attributes */

/**
 * Makes an element. Strings become text nodes, and nothing in the page parses HTML: that is what keeps a
 * trace's names text.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes] A function listens to the event that its name gives after "on".
 * @param {...(Child | Child[])} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, ...children);
  return element;
}

/**
 * @param {Element} element
 * @param {...(Child | Child[])} children
 */
export function fill(element, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat()) if (child) fragment.append(child);
  element.replaceChildren(fragment);
}

const iconPaths = {
  chevron: "M6 4l4 4-4 4",
  up: "M4 10l4-4 4 4",
  down: "M4 6l4 4 4-4",
  close: "M4 4l8 8M12 4l-8 8",
  search: "M11 7a4 4 0 11-8 0 4 4 0 018 0zM10 10l3.5 3.5",
  filter: "M2.5 4h11M4.5 8h7M6.5 12h3",
  pin: "M5.5 2.5h5l-.7 4 2.2 3H4l2.2-3zM8 9.5V14",
  link: "M7 9a3 3 0 004.2 0l2-2A3 3 0 009 2.8l-.8.8M9 7a3 3 0 00-4.2 0l-2 2A3 3 0 007 13.2l.8-.8",
  theme: "M13.5 9.5a5.7 5.7 0 01-7-7 5.7 5.7 0 107 7z",
  help: "M5.7 6a2.3 2.3 0 113.4 2C8.4 8.4 8 8.9 8 9.7M8 12.4v.1",
  sidebar: "M2.5 3h11v10h-11zM6.5 3v10",
  zoom: "M2.5 6V3h3M13.5 6V3h-3M2.5 10v3h3M13.5 10v3h-3",
  copy: "M6 6h7v7H6zM3 10V3h7",
  logo: "M2.5 3.5h11M2.5 8h4M9.5 8h4M9.5 12.5h1.5",
};
/** @typedef {keyof typeof iconPaths} IconName */

/** @param {IconName} name */
export function icon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("class", `icon icon-${name}`);
  svg.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", iconPaths[name]);
  return svg;
}

/**
 * @param {IconName} name
 * @param {string} label
 * @param {(event: MouseEvent) => unknown} onclick
 */
export function iconButton(name, label, onclick) {
  return h("button", { class: "icon-button", title: label, "aria-label": label, onclick }, icon(name));
}

/**
 * True if the key is meant for a text field, a dialog or the browser.
 * @param {KeyboardEvent} event
 */
export function isForOthers(event) {
  const typing = event.target instanceof Element && event.target.closest("input, dialog") !== null;
  return typing || event.ctrlKey || event.metaKey || event.altKey;
}

/**
 * @param {HTMLElement} element While it is hidden, the keys do nothing.
 * @param {Record<string, (event: KeyboardEvent) => unknown>} actions By the key's name in lower case.
 */
export function listenToKeys(element, actions) {
  window.addEventListener("keydown", (event) => {
    const action = actions[event.key.toLowerCase()];
    const pressesButton = event.key === "Enter" && event.target !== document.body;
    if (!action || pressesButton || isForOthers(event) || element.clientWidth === 0) return;
    event.preventDefault();
    action(event);
  });
}
