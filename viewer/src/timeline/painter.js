import { writeFitting } from "../base/canvas.js";
import { hueOfRank, theme } from "../base/theme.js";
import { placedRows } from "./layout.js";
/** @import { Interval } from "../data/range.js" */
/** @import { Kind, Presenter } from "./items.js" */
/** @import { Placed } from "./layout.js" */
/** @import { SpanRow } from "./rows.js" */
/** @import { Series } from "./series.js" */
/** @import { Spans } from "./spans.js" */

let epochs = 0;

/**
 * Draws rows. A canvas takes longer for each rectangle than a zoomed-out trace can afford, so each row is
 * written as one line of pixels in an offscreen buffer, and that line is then stretched to the row's height.
 */
export class Painter {
  #buffer = document.createElement("canvas");
  #image = new ImageData(1, 1);
  #pixels = new Int32Array(1);
  #linesUsed = 0;
  /** @type {(() => void)[]} What to draw once the buffer is filled. */
  #deferred = [];
  #ratio = 1;
  /** @type {import("./spans.js").Grid} */
  #grid = { start: 0, scale: 1, epoch: -1 };
  /** @type {unknown[]} What the epoch stands for, besides its scale. */
  #inputs = [];
  #context;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));
  }

  /**
   * @param {Interval} view What the canvas shows from edge to edge.
   * @param {Spans} [matches] Of the search, on which colours depend.
   */
  begin({ from, to }, matches) {
    const { width, height } = this.#context.canvas;
    if (this.#image.width !== width || this.#image.height < height + 256) {
      this.#image = new ImageData((this.#buffer.width = width), (this.#buffer.height = height + 256));
      this.#pixels = new Int32Array(this.#image.data.buffer);
    }
    this.#ratio = window.devicePixelRatio;
    const inputs = [width, theme.namePixel, matches];
    const wanted = width / (to - from);
    const isPan =
      Math.abs(wanted / this.#grid.scale - 1) < 1e-12 && inputs.every((each, i) => each === this.#inputs[i]);
    const { scale, epoch } = isPan ? this.#grid : { scale: wanted, epoch: epochs++ };
    this.#inputs = inputs;
    // With pixels at fixed times, what shares a pixel does not flicker during a pan.
    this.#grid = { start: Math.round(from * scale) / scale, scale, epoch };
  }

  finish() {
    const buffer = /** @type {CanvasRenderingContext2D} */ (this.#buffer.getContext("2d"));
    buffer.putImageData(this.#image, 0, 0, 0, 0, this.#image.width, this.#linesUsed);
    this.#context.imageSmoothingEnabled = false;
    this.#context.font = theme.font;
    for (const draw of this.#deferred.splice(0)) draw();
    this.#linesUsed = 0;
  }

  /**
   * Takes lines of the buffer, to be shown at this place.
   * @param {number} lines
   * @param {number} top
   * @param {number} height
   */
  #take(lines, top, height) {
    const { width } = this.#image;
    const first = this.#linesUsed;
    const ratio = this.#ratio;
    this.#linesUsed += lines;
    const [y, bottom] = [Math.round(top * ratio) / ratio, Math.round((top + height) * ratio) / ratio];
    this.#deferred.push(() =>
      this.#context.drawImage(this.#buffer, 0, first, width, lines, 0, y, width / ratio, bottom - y),
    );
    return this.#pixels.subarray(first * width, this.#linesUsed * width).fill(0);
  }

  /** The buffer's last line, which is never shown. */
  #blankLine() {
    return this.#pixels.subarray(-this.#image.width).fill(0);
  }

  /**
   * @param {Series} series
   * @param {number} top
   * @param {number} height
   * @param {number} colour
   * @param {boolean} withPeaks
   */
  chart(series, top, height, colour, withPeaks) {
    const pixels = this.#take(Math.round(height * this.#ratio), top, height);
    series.paint(pixels, this.#image.width, this.#grid, colour, withPeaks);
  }

  /**
   * @param {Spans[]} layers
   * @param {number} top
   * @param {number} height
   * @param {Pick<Presenter, "pixel" | "label">} presenter
   */
  spans(layers, top, height, { pixel, label }) {
    const line = this.#take(1, top, height);
    const context = this.#context;
    const ratio = this.#ratio;
    /** @type {[string, number, number][]} */
    const labels = [];
    for (const [i, layer] of layers.entries()) {
      const target = i === 0 ? line : this.#blankLine();
      layer.paint(target, this.#grid, pixel, (id, left, right) => {
        if (label && height >= 14 && right - left > 28 * ratio)
          labels.push([label(id), left / ratio + 4, (right - left) / ratio - 7]);
      });
      if (i > 0) for (let x = 0; x < line.length; x++) if (target[x] !== 0) line[x] = target[x];
    }
    this.#deferred.push(() => {
      context.fillStyle = theme.css.ink;
      for (const [text, x, room] of labels) writeFitting(context, text, x, top + height / 2 + 0.5, room);
    });
  }

  /**
   * The stretches of the screen that some spans touch, in CSS pixels, each with the colour at its start.
   * @param {Spans} spans
   * @param {(id: number) => number} pixel
   */
  #runs(spans, pixel) {
    /** @type {{left: number, right: number, pixel: number}[]} */
    const runs = [];
    if (spans.ids.length === 0) return runs;
    const line = this.#blankLine();
    spans.paint(line, this.#grid, pixel, () => {});
    for (let x = 0; x < line.length; x++) {
      if (line[x] === 0) continue;
      const left = x;
      while (x < line.length && line[x] !== 0) x++;
      runs.push({ left: left / this.#ratio, right: x / this.#ratio, pixel: line[left] });
    }
    return runs;
  }

  /**
   * A triangle at each span that is no wider than `widest`, at most one in 6 pixels.
   * @param {Spans} spans
   * @param {number} top
   * @param {number} height
   * @param {(id: number) => number} pixel
   * @param {number} widest
   */
  marks(spans, top, height, pixel, widest) {
    const context = this.#context;
    const runs = this.#runs(spans, pixel);
    this.#deferred.push(() => {
      let free = -Infinity;
      for (const run of runs) {
        const x = (run.left + run.right) / 2;
        if (x < free || run.right - run.left > widest) continue;
        free = x + 6;
        context.fillStyle = `rgb(${run.pixel & 255} ${(run.pixel >> 8) & 255} ${(run.pixel >> 16) & 255})`;
        context.beginPath();
        context.moveTo(x, top);
        context.lineTo(x + 4.5, top + height);
        context.lineTo(x - 4.5, top + height);
        context.fill();
      }
    });
  }

  /**
   * @param {SpanRow} row
   * @param {number} top
   * @param {Presenter} presenter
   */
  #spanRow(row, top, presenter) {
    const height = row.height - 1;
    const layers = row.layers();
    this.spans(layers, top, height, presenter);
    if (row.points || row.flagged) this.marks(layers[layers.length - 1], top + height - 8, 8, presenter.pixel, 8);
    const lost = row.lost ? this.#runs(row.lost(), () => -1) : [];
    if (lost.length === 0) return;
    this.#deferred.push(() => {
      this.#context.fillStyle = hatchPattern(this.#context);
      for (const { left, right } of lost) this.#context.fillRect(left, top, right - left, height);
    });
  }

  /**
   * @param {Placed} placed
   * @param {number} bottom Of the canvas.
   * @param {Record<Kind, Presenter>} presenters
   */
  line(placed, bottom, presenters) {
    const { line, y } = placed;
    const { load, rank } = line.group;
    if (line.key === line.group.key && load) {
      const colour = rank === undefined ? theme.pixel.chart : theme.namePixel[hueOfRank(rank)];
      this.chart(load(), y + 4, line.height - 5, colour, false);
    }
    for (const { row, top } of placedRows(placed)) {
      if (top + row.height < 0 || top > bottom) continue;
      if ("layers" in row) this.#spanRow(row, top, presenters[row.kind]);
      else this.chart(row.series(), top, row.height - 1, row.clock ? theme.pixel.clock : theme.pixel.chart, !row.clock);
    }
  }
}

/** @type {{key: string, pattern: CanvasPattern} | undefined} */
let hatch;

/** @param {CanvasRenderingContext2D} context */
function hatchPattern(context) {
  const ratio = window.devicePixelRatio;
  const key = `${theme.css.hatch} ${ratio}`;
  if (hatch?.key !== key) {
    const size = Math.round(6 * ratio);
    const tile = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(size, size).getContext("2d"));
    tile.fillStyle = theme.css.hatch;
    for (let x = 0; x < 2 * size; x++) tile.fillRect(x - size, (2 * size - 1 - x) % size, Math.ceil(ratio * 1.2), 1);
    hatch = { key, pattern: /** @type {CanvasPattern} */ (context.createPattern(tile.canvas, "repeat")) };
    hatch.pattern.setTransform(new DOMMatrix().scale(1 / ratio));
  }
  return hatch.pattern;
}
