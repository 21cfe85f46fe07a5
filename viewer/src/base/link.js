// What the page shows is kept after the # of its address, so that the address is a link to it.

let fields = new URLSearchParams(location.hash.slice(1));
let pending = 0;

/** In a notebook's frame the page has no address of its own. */
export const hasAddress = location.protocol !== "about:";

/** @param {string} name */
export function remembered(name) {
  return fields.get(name);
}

/**
 * @param {string} name
 * @param {string} value Empty to forget it.
 */
export function remember(name, value) {
  if (value) fields.set(name, value);
  else fields.delete(name);
  clearTimeout(pending);
  // Browsers refuse a page that changes its address many times a second.
  pending = window.setTimeout(currentLink, 200);
}

export function currentLink() {
  const text = String(fields).replaceAll("%2C", ",").replaceAll("%3A", ":");
  if (hasAddress) history.replaceState(null, "", `#${text}`);
  return location.href;
}

/**
 * Calls `restore` now, and whenever a link to this page is followed.
 * @param {() => void} restore
 */
export function followLinks(restore) {
  window.addEventListener("hashchange", (event) => {
    fields = new URLSearchParams(new URL(event.newURL).hash.slice(1));
    restore();
  });
  restore();
}
