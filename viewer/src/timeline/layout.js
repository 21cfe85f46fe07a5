// Which tracks are shown, and where. It knows nothing of time.

import { firstAbove } from "../data/ordered.js";
/** @import { Row } from "./rows.js" */
/** @import { Group, Track } from "./tracks.js" */

/**
 * A group's heading, a track, or the button that shows the rest of a group.
 * @typedef {object} Line
 * @property {string} key
 * @property {Group} group
 * @property {Track} [track]
 * @property {number} [rest] On the button: how many tracks it would show, or 0 to hide them again.
 * @property {Row[]} rows
 * @property {number} top Within its list.
 * @property {number} height
 */
/** @typedef {{line: Line, y: number, pinned: boolean}} Placed */

const trackPadding = 3;
const headingHeight = 26;
export const leastHeight = 21;
const foldedRows = 9;

/** Lines from top to bottom. */
class LineList {
  /** @param {Omit<Line, "top">[]} lines */
  constructor(lines) {
    this.height = 0;
    this.lines = lines.map((line) => ({ ...line, top: (this.height += line.height) - line.height }));
    this.bottoms = Float64Array.from(this.lines, (line) => line.top + line.height);
    this.byKey = new Map(this.lines.map((line) => [line.key, line]));
  }

  /**
   * @param {number} top
   * @param {number} bottom
   */
  between(top, bottom) {
    return this.lines.slice(firstAbove(this.bottoms, top), firstAbove(this.bottoms, bottom) + 1);
  }
}

export class Layout {
  /** The keys of what the user changed: groups opened or closed, "all:" a group, "deep:" or "show:" a track. */
  changed = new Set(/** @type {string[]} */ ([]));
  pinnedKeys = new Set(/** @type {string[]} */ ([]));
  filter = "";
  scroll = 0;
  /** Of the room for tracks, pinned ones included. */
  height = 0;
  pinned = new LineList([]);
  scrolling = new LineList([]);

  /** @param {Group[]} groups */
  constructor(groups) {
    this.groups = groups;
    this.places = new Map(groups.flatMap((group) => group.tracks.map((track) => [track.key, { group, track }])));
  }

  /** @param {Group} group */
  isOpen(group) {
    return this.filter !== "" || group.open !== this.changed.has(group.key);
  }

  /**
   * @param {Group} group
   * @param {Track} track
   * @param {number} mostRows
   */
  #trackLine(group, track, mostRows) {
    const rows = this.changed.has(`deep:${track.key}`) ? track.rows() : track.rows().slice(0, mostRows);
    const height = rows.reduce((sum, row) => sum + row.height, 2 * trackPadding - 1);
    return { key: track.key, group, track, rows, height: Math.max(height, leastHeight) };
  }

  /** @param {Group} group */
  #linesOf(group) {
    const words = this.filter
      .toLowerCase()
      .split(",")
      .map((word) => word.trim())
      .filter(Boolean);
    const showsAll = this.changed.has(`all:${group.key}`);
    /** @param {Track} track */
    const isShown = (track) => {
      if (words.length === 0) return showsAll || !track.minor || this.changed.has(`show:${track.key}`);
      const names = `${group.name}\n${group.note.split(" ")[0]}\n${track.name}\n${track.note}`.toLowerCase();
      return words.some((word) => names.includes(word));
    };
    const tracks = this.isOpen(group) ? group.tracks.filter(isShown) : [];
    if (words.length > 0 && tracks.length === 0) return [];
    const rest = group.tracks.length - tracks.length;
    const hasButton = words.length === 0 && this.isOpen(group) && (rest > 0 || showsAll);
    return [
      { key: group.key, group, rows: [], height: headingHeight },
      ...tracks.map((track) => this.#trackLine(group, track, foldedRows)),
      ...(hasButton ? [{ key: `all:${group.key}`, group, rest, rows: [], height: leastHeight - 2 }] : []),
    ];
  }

  /** Call after a change of `changed`, `pinnedKeys` or `filter`. */
  rebuild() {
    const pins = [...this.pinnedKeys].flatMap((key) => this.places.get(key) ?? []);
    this.pinned = new LineList(pins.map(({ group, track }) => this.#trackLine(group, track, foldedRows - 4)));
    this.scrolling = new LineList(this.groups.flatMap((group) => this.#linesOf(group)));
  }

  /** Pinned tracks leave some room for the others, however many they are. */
  get pinnedHeight() {
    return Math.min(this.pinned.height, Math.max(this.height - 60, 0));
  }

  get mostScroll() {
    return Math.max(this.scrolling.height - (this.height - this.pinnedHeight), 0);
  }

  /** @returns {Placed[]} The pinned ones last. */
  visible() {
    const top = this.pinnedHeight;
    const scroll = Math.round(this.scroll);
    return [
      ...this.scrolling
        .between(scroll, scroll + this.height - top)
        .map((line) => ({ line, y: top + line.top - scroll, pinned: false })),
      ...this.pinned.between(0, top).map((line) => ({ line, y: line.top, pinned: true })),
    ];
  }

  /**
   * Where a track is, on the screen or off it. One that is not shown is at its group's heading.
   * @param {string} key
   * @returns {Placed | undefined}
   */
  place(key) {
    const pinned = this.pinned.byKey.get(key);
    if (pinned) return { line: pinned, y: pinned.top, pinned: true };
    const line = this.scrolling.byKey.get(key) ?? this.scrolling.byKey.get(this.places.get(key)?.group.key ?? "");
    return line && { line, y: this.pinnedHeight + line.top - Math.round(this.scroll), pinned: false };
  }

  /**
   * Undoes whatever hides a track, or the row of it with this index.
   * @param {string} key
   * @param {number} row
   */
  uncover(key, row) {
    const place = this.places.get(key);
    if (!place) return;
    if (!this.pinnedKeys.has(key) && !this.scrolling.byKey.has(key)) {
      this.filter = "";
      if (!this.isOpen(place.group)) toggle(this.changed, place.group.key);
      if (place.track.minor) this.changed.add(`show:${key}`);
      this.rebuild();
    }
    if (row >= (this.place(key)?.line.rows.length ?? 0)) this.changed.add(`deep:${key}`);
    this.rebuild();
  }
}

/**
 * @param {Set<string>} set
 * @param {string} key
 */
export function toggle(set, key) {
  if (!set.delete(key)) set.add(key);
}

/**
 * The rows of a line, each with its top.
 * @param {Placed} placed
 */
export function placedRows({ line, y }) {
  const used = line.rows.reduce((sum, row) => sum + row.height, -1);
  let top = y + Math.floor((line.height - used) / 2);
  return line.rows.map((row) => ({ row, top: (top += row.height) - row.height }));
}
