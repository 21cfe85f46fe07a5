// Mouse, touchpad, fingers and the keys that move the view.

import { isForOthers } from "../base/dom.js";
import { clamp } from "../base/format.js";
import { hideTooltip, showTooltip } from "../base/widgets.js";
import { lengthOf } from "./items.js";
import { overviewHeight } from "./ruler.js";
/** @import { Timeline } from "./timeline.js" */

/** @typedef {{move(event: PointerEvent): void, end?(): void, click?(): void}} Drag */

/**
 * Calls `begin` when a pointer goes down, and the result as it moves and lifts.
 * @param {HTMLElement} element
 * @param {(event: PointerEvent) => Drag} begin
 */
function onDrag(element, begin) {
  /** @type {Map<number, {drag: Drag, first: PointerEvent, moved: boolean}>} */
  const drags = new Map();
  element.addEventListener("pointerdown", (event) => {
    if (event.button > 1) return;
    element.setPointerCapture(event.pointerId);
    drags.set(event.pointerId, { drag: begin(event), first: event, moved: false });
  });
  element.addEventListener("pointermove", (event) => {
    const state = drags.get(event.pointerId);
    if (!state) return;
    state.moved ||= Math.hypot(event.x - state.first.x, event.y - state.first.y) > 3;
    if (state.moved) state.drag.move(event);
  });
  element.addEventListener("lostpointercapture", (event) => {
    const state = drags.get(event.pointerId);
    drags.delete(event.pointerId);
    if (state?.moved) state.drag.end?.();
    else state?.drag.click?.();
  });
}

/**
 * W, A, S and D, by their place on the keyboard. A press moves one step, and holding it moves on smoothly.
 * @param {Timeline} timeline
 * @param {() => number} pointerX
 */
function listenToMotionKeys(timeline, pointerX) {
  /** @type {Record<string, (steps: number) => void>} */
  const motions = {
    KeyW: (steps) => timeline.zoom(0.75 ** steps, pointerX()),
    KeyS: (steps) => timeline.zoom(0.75 ** -steps, pointerX()),
    KeyA: (steps) => timeline.pan(-80 * steps, 0),
    KeyD: (steps) => timeline.pan(80 * steps, 0),
    ArrowUp: (steps) => timeline.pan(0, -60 * steps),
    ArrowDown: (steps) => timeline.pan(0, 60 * steps),
  };
  const stepTime = 80;
  /** @type {Map<string, {since: number}>} */
  const held = new Map();
  window.addEventListener("keydown", (event) => {
    const motion = motions[event.code];
    if (!motion || isForOthers(event) || timeline.width === 0) return;
    event.preventDefault();
    if (held.has(event.code)) return;
    const press = { since: performance.now() + 2 * stepTime };
    const speed = event.shiftKey ? 3 : 1;
    /** @param {number} now */
    const moveOn = (now) => {
      if (held.get(event.code) !== press) return;
      if (now > press.since) motion((speed * Math.min(now - press.since, stepTime)) / stepTime);
      press.since = Math.max(now, press.since);
      requestAnimationFrame(moveOn);
    };
    held.set(event.code, press);
    hideTooltip();
    motion(speed);
    requestAnimationFrame(moveOn);
  });
  window.addEventListener("keyup", (event) => held.delete(event.code));
  window.addEventListener("blur", () => held.clear());
}

/**
 * @param {Timeline} timeline
 * @param {(target: string) => void} select Takes what a link would hold.
 */
export function listenToInput(timeline, select) {
  const { canvas, trace } = timeline;
  /** @param {MouseEvent} event */
  const xOf = (event) => clamp(event.clientX - canvas.getBoundingClientRect().left, 0, timeline.width);
  /** @param {MouseEvent} event */
  const hitOf = (event) => timeline.hitAt(xOf(event), event.clientY - canvas.getBoundingClientRect().top);
  /** @type {number | undefined} */
  let pointerX;
  listenToMotionKeys(timeline, () => pointerX ?? timeline.width / 2);

  timeline.element.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      hideTooltip();
      const unit = [1, 20, 400][event.deltaMode];
      const [right, down] = [event.deltaX * unit, event.deltaY * unit];
      // A pinch on a touchpad arrives as small turns of the wheel with Ctrl down.
      const zooms = event.ctrlKey || event.metaKey || (event.target === timeline.ruler.canvas && right === 0);
      if (zooms) timeline.zoom(Math.exp(clamp(down, -30, 30) / 100), xOf(event));
      else if (event.shiftKey || Math.abs(right) > Math.abs(down)) timeline.pan(right || down, 0);
      else timeline.pan(0, down);
    },
    { passive: false },
  );

  /** @type {(first: PointerEvent) => Drag} */
  const selectRange = (first) => {
    const start = timeline.timeAt(xOf(first));
    return {
      move(event) {
        const now = timeline.timeAt(xOf(event));
        timeline.range = { from: Math.round(Math.min(start, now)), to: Math.round(Math.max(start, now)) };
        timeline.redraw();
      },
      end: () => select(`range:${timeline.range?.from},${timeline.range?.to}`),
    };
  };

  /** @type {Map<number, PointerEvent>} */
  const fingers = new Map();
  canvas.addEventListener("lostpointercapture", (event) => fingers.delete(event.pointerId));
  /** @type {(first: PointerEvent) => Drag} */
  const grab = (first) => {
    fingers.set(first.pointerId, first);
    return {
      move(event) {
        const last = fingers.get(event.pointerId) ?? event;
        const other = [...fingers.values()].find((finger) => finger.pointerId !== event.pointerId);
        fingers.set(event.pointerId, event);
        /** @param {PointerEvent} finger */
        const spread = (finger) => Math.max(Math.abs(finger.x - (other?.x ?? 0)), 20);
        if (other) timeline.zoom(spread(last) / spread(event), xOf(other));
        else timeline.pan(last.x - event.x, last.y - event.y);
      },
    };
  };

  onDrag(canvas, (first) => ({
    ...(first.shiftKey || first.button === 1 || first.pointerType === "touch" ? grab(first) : selectRange(first)),
    click() {
      const { placed, item } = hitOf(first);
      if (placed && !placed.line.track) return timeline.toggle(timeline.layout.changed, placed.line.key);
      select(item ? `${item.kind}:${item.id}` : "");
      // The panel that opens may cover what was clicked.
      if (item) timeline.reveal(timeline.trackKeyOf(item), item, false);
    },
  }));
  canvas.addEventListener("dblclick", () => timeline.item && timeline.zoomTo(timeline.spanOf(timeline.item)));

  onDrag(timeline.ruler.canvas, (first) => {
    if (first.offsetY >= overviewHeight) return { ...selectRange(first), click: () => select("") };
    /** @param {PointerEvent} event */
    const timeOf = (event) => (xOf(event) / timeline.width) * trace.dur;
    const { from, to } = timeline.view;
    const start = timeOf(first);
    const slack = (4 / timeline.width) * trace.dur;
    const holdsView = start > from - slack && start < to + slack && to - from < trace.dur;
    return {
      move(event) {
        if (holdsView) timeline.setView(from + timeOf(event) - start, to - from);
        else timeline.setView(Math.min(start, timeOf(event)), Math.abs(timeOf(event) - start));
      },
      click: () => timeline.setView(start - (to - from) / 2, to - from),
    };
  });

  canvas.addEventListener("pointermove", (event) => {
    pointerX = xOf(event);
    const { item, lost } = event.buttons === 0 ? hitOf(event) : {};
    canvas.style.cursor = event.shiftKey ? "grab" : item ? "pointer" : "";
    if (item) {
      const presenter = timeline.presenters[item.kind];
      const lines = presenter.facts(item.id).map(([name, value]) => value && `${name}: ${value}`);
      showTooltip(event, presenter.title(item.id), [lengthOf(trace, item.kind, item.id), ...lines]);
    } else if (lost) {
      showTooltip(event, "Not recorded", ["The trace does not say what happened here."]);
    } else {
      hideTooltip();
    }
  });
  canvas.addEventListener("pointerleave", () => {
    pointerX = undefined;
    hideTooltip();
  });
}
