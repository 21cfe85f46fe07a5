import { remember, remembered } from "./link.js";

/** Hues for names. Nothing depends on telling two apart, and yellow and orange are kept for what they mean. */
const nameHues = [255, 155, 350, 200, 300, 25, 130, 228, 325, 175, 275, 40, 210, 5, 145, 240];

/** @type {string[]} In the order of `theme.statePixel`. */
export const stateRoles = ["running", "waiting_for_cpu", "io", "blocked", "asleep"];

/** Each `--name` of the style sheet as CSS, and as the four bytes of a pixel. */
export const theme = {
  css: /** @type {Record<string, string>} */ ({}),
  pixel: /** @type {Record<string, number>} */ ({}),
  nameCss: /** @type {string[]} */ ([]),
  namePixel: /** @type {number[]} */ ([]),
  statePixel: /** @type {number[]} */ ([]),
  font: "",
};

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

function applyTheme() {
  const root = document.documentElement;
  root.dataset.theme = remembered("theme") ?? (prefersDark.matches ? "dark" : "light");

  const style = getComputedStyle(root);
  const canvas = document.createElement("canvas");
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
  /** @param {string} colour */
  const pixelOf = (colour) => {
    context.fillStyle = colour;
    context.fillRect(0, 0, 1, 1);
    return new Int32Array(context.getImageData(0, 0, 1, 1).data.buffer)[0];
  };
  const declared = /** @type {CSSStyleRule} */ (document.styleSheets[0].cssRules[0]).style;
  for (const role of [...declared].filter((name) => name.startsWith("--")).map((name) => name.slice(2))) {
    theme.css[role] = style.getPropertyValue(`--${role}`).trim();
    theme.pixel[role] = pixelOf(theme.css[role]);
  }
  const tones = [theme.css["name-tone"], theme.css["other-name-tone"]];
  theme.nameCss = nameHues.map((hue, i) => `oklch(${tones[i < nameHues.length / 2 ? 0 : 1]} ${hue})`);
  theme.nameCss.forEach((colour, i) => root.style.setProperty(`--name-${i}`, colour));
  theme.namePixel = theme.nameCss.map(pixelOf);
  theme.statePixel = stateRoles.map((role) => theme.pixel[role]);
  theme.font = `11px ${style.fontFamily}`;
  window.dispatchEvent(new Event("themechange"));
}

export function startTheme() {
  applyTheme();
  prefersDark.addEventListener("change", applyTheme);
}

export function toggleTheme() {
  remember("theme", document.documentElement.dataset.theme === "dark" ? "light" : "dark");
  applyTheme();
}

/**
 * Which of the name colours is a process's. Going by rank keeps the busiest from sharing one.
 * @param {number} rank
 */
export function hueOfRank(rank) {
  return rank % nameHues.length;
}

/**
 * Which of the name colours is this name's, in every page alike.
 * @param {string} name
 */
export function hueOf(name) {
  let hash = 0x811c9dc5;
  for (let i = 0; i < name.length; i++) hash = Math.imul(hash ^ name.charCodeAt(i), 0x01000193);
  return (hash >>> 8) % nameHues.length;
}
