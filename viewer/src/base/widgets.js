import { fill, h, icon, iconButton } from "./dom.js";
import { clamp, shellQuoted } from "./format.js";
import { hasAddress } from "./link.js";
/** @import { Child, IconName } from "./dom.js" */

/** @param {Child} words */
export const hint = (words) => h("p", { class: "faint" }, words);

/** @type {(target: string, words: string) => HTMLElement} A click on any `data-target` goes to that target. */
export const linkTo = (target, words) => h("button", { class: "link", "data-target": target }, words);

/** @type {(value: string, label: string, direction?: string) => HTMLElement} */
export const figure = (value, label, direction) =>
  h("div", { class: "figure faint" }, h("b", { class: direction }, value), label);

const tip = h("div", { class: "tooltip", role: "tooltip", hidden: true });

/**
 * @param {MouseEvent} event
 * @param {string} title
 * @param {Child[]} lines
 */
export function showTooltip(event, title, lines) {
  if (!tip.isConnected) document.body.append(tip);
  fill(tip, h("b", {}, title), ...lines.filter(Boolean).map(hint));
  tip.hidden = false;
  const fitsBelow = event.clientY + 18 + tip.offsetHeight < window.innerHeight;
  tip.style.left = `${clamp(event.clientX + 12, 4, window.innerWidth - tip.offsetWidth - 4)}px`;
  tip.style.top = `${fitsBelow ? event.clientY + 18 : event.clientY - tip.offsetHeight - 8}px`;
}

export function hideTooltip() {
  tip.hidden = true;
}

/**
 * @param {IconName} name
 * @param {string} label
 * @param {() => string} text
 */
export function copyButton(name, label, text) {
  return iconButton(name, label, async () => {
    const said = await navigator.clipboard?.writeText(text()).then(
      () => "Copied",
      () => undefined,
    );
    const toast = h("div", { class: "toast", role: "status" }, said ?? "The browser does not let this page copy");
    document.body.appendChild(toast).addEventListener("animationend", () => toast.remove());
  });
}

/**
 * The command that gives the same answer. The page is a trace, so it stands for FILE.
 * @param {string} command
 */
export function commandLine(command) {
  const file = hasAddress ? decodeURIComponent(location.pathname.replace(/.*\//, "")) : "";
  const text = command.replace("FILE", () => shellQuoted(file || "FILE"));
  const button = copyButton("copy", "Copy the command", () => text);
  return h("div", { class: "command row faint" }, h("code", {}, text), button);
}

/** @param {number} share 0 to 100. */
export function meter(share, colour = "var(--chart)") {
  return h("span", { class: "meter" }, h("i", { style: `width:${clamp(share, 0, 100)}%;background:${colour}` }));
}

/**
 * A name that loses its middle when there is no room, as long names often differ only at their ends.
 * @param {string} name
 */
export function fittedName(name) {
  const letters = [...name];
  const cut = letters.length > 16 ? -8 : letters.length;
  const parts = [letters.slice(0, cut), letters.slice(cut)].map((part) => h("span", {}, part.join("")));
  return h("span", { class: "name" }, parts);
}

/**
 * @param {string} title
 * @param {...(Child | Child[])} children
 */
export function section(title, ...children) {
  return h("section", { "aria-label": title }, h("h3", {}, title), ...children);
}

/** @typedef {[name: Child | Child[], value: Child]} Fact */

/** @param {Fact[]} pairs Those without a value are left out. */
export function facts(pairs) {
  const cells = pairs.flatMap(([name, value]) => (value ? [h("dt", {}, name), h("dd", {}, value)] : []));
  return h("dl", { class: "facts" }, cells);
}

/**
 * @param {IconName} name
 * @param {string} label
 * @param {(text: string) => void} onChange
 * @param {...Child} extras
 */
export function textField(name, label, onChange, ...extras) {
  /** @type {HTMLInputElement} */
  const input = h("input", {
    placeholder: label,
    "aria-label": label,
    spellcheck: "false",
    oninput: () => onChange(input.value),
    onkeydown: (event) => event.key === "Escape" && input.blur(),
  });
  return { input, element: h("div", { class: "field row faint" }, icon(name), input, ...extras) };
}

/**
 * Buttons of which one is chosen.
 * @param {Record<string, string>} labels By key.
 * @param {(key: string) => void} onChoose
 */
export function tabs(labels, onChoose) {
  const keys = Object.keys(labels);
  const buttons = keys.map((key) => h("button", { role: "tab", onclick: () => choose(key) }, labels[key]));
  /** @param {string | null} wanted The first stands in for one that is not there. */
  const choose = (wanted) => {
    const key = keys.find((each) => each === wanted) ?? keys[0];
    buttons.forEach((button, i) => button.setAttribute("aria-selected", String(keys[i] === key)));
    onChoose(key);
  };
  return { choose, element: h("div", { class: "tabs", role: "tablist" }, buttons) };
}

/**
 * A bar that drags the top edge of the panel below it.
 * @param {HTMLElement} panel
 */
export function splitter(panel) {
  /** @type {HTMLElement} */
  const bar = h("div", {
    class: "splitter",
    onpointerdown: (event) => bar.setPointerCapture(event.pointerId),
    onpointermove: (event) => {
      if (!bar.hasPointerCapture(event.pointerId)) return;
      const height = panel.getBoundingClientRect().bottom - event.clientY;
      panel.style.flex = "none";
      panel.style.height = `${clamp(height, 48, window.innerHeight - 180)}px`;
    },
  });
  return bar;
}
