import { firstAbove } from "../data/ordered.js";

/** A value that holds until the next one. Like Spans, it costs only its pixels to draw. */
export class Series {
  /**
   * @param {Float64Array} ts
   * @param {Float64Array} values
   * @param {number} [ceiling] The top of the chart, unless a value is higher.
   */
  constructor(ts, values, ceiling = -Infinity) {
    const size = ts.length;
    this.ts = ts;
    this.values = values;
    /** The area under the curve up to each sample. */
    this.area = new Float64Array(size);
    /** A tree of maxima, with the values as its leaves. */
    this.peaks = new Float32Array(2 * size);
    this.least = 0;
    this.most = ceiling;
    for (let i = 0; i < size; i++) {
      const value = Number.isFinite(values[i]) ? values[i] : 0;
      if (i + 1 < size) this.area[i + 1] = this.area[i] + value * (ts[i + 1] - ts[i]);
      this.peaks[size + i] = value;
      this.least = Math.min(this.least, value);
      this.most = Math.max(this.most, value);
    }
    for (let i = size - 1; i > 0; i--) this.peaks[i] = Math.max(this.peaks[2 * i], this.peaks[2 * i + 1]);
  }

  /**
   * How many of some spans are open at each time.
   * @param {Int32Array} ids In time order.
   * @param {import("./spans.js").Times} times
   * @param {number} ceiling
   */
  static ofOverlap(ids, times, ceiling) {
    const ends = new Float64Array(ids.length);
    for (let i = 0; i < ids.length; i++) ends[i] = times.end[ids[i]];
    ends.sort();
    const ts = new Float64Array(2 * ids.length);
    const values = new Float64Array(ts.length);
    for (let begun = 0, ended = 0, i = 0; i < ts.length; i++) {
      ts[i] = begun < ids.length && times.ts[ids[begun]] < ends[ended] ? times.ts[ids[begun++]] : ends[ended++];
      values[i] = Math.max(begun - ended, 0);
    }
    return new Series(ts, values, ceiling);
  }

  /**
   * The sample in force, or -1.
   * @param {number} time
   */
  indexAt(time) {
    return firstAbove(this.ts, time) - 1;
  }

  /**
   * @param {number} first
   * @param {number} last
   */
  peak(first, last) {
    let peak = -Infinity;
    for (let low = first + this.ts.length, high = last + this.ts.length + 1; low < high; low >>= 1, high >>= 1) {
      if (low & 1) peak = Math.max(peak, this.peaks[low++]);
      if (high & 1) peak = Math.max(peak, this.peaks[--high]);
    }
    return peak;
  }

  /**
   * Draws the mean within each pixel as an area with an edge, and the peak faintly above it.
   * @param {Int32Array} pixels Lines of `width`.
   * @param {number} width
   * @param {import("./spans.js").Grid} grid
   * @param {number} colour
   * @param {boolean} withPeaks
   */
  paint(pixels, width, { start, scale }, colour, withPeaks) {
    const { ts, values, area } = this;
    const height = (pixels.length / width) | 0;
    const perUnit = (height - 1) / (this.most - this.least || 1);
    const rgb = colour & 0xffffff;
    const [faint, solid, edge] = [rgb | (36 << 24), rgb | (84 << 24), rgb | (230 << 24)];
    let before = -1;
    let first = this.indexAt(start);
    for (let x = 0; x < width; x++) {
      const to = start + (x + 1) / scale;
      const last = firstAbove(ts, to, first + 1) - 1;
      if (last < 0) continue;
      let mean = values[last];
      let peak = mean;
      if (last > first) {
        first = Math.max(first, 0);
        const from = Math.max(start + x / scale, ts[first]);
        const sum = area[last] + values[last] * (to - ts[last]) - area[first] - values[first] * (from - ts[first]);
        if (to > from) mean = sum / (to - from);
        peak = withPeaks ? this.peak(first, last) : mean;
        first = last;
      }
      const meanHeight = Math.min(Math.ceil((mean - this.least) * perUnit - 1e-3), height) | 0;
      const peakHeight = Math.min(Math.ceil((peak - this.least) * perUnit - 1e-3), height) | 0;
      // The edge reaches to its neighbour's, or a steep slope would be dots.
      const edgeFrom = before < 0 ? meanHeight : Math.min(before + 1, meanHeight);
      const edgeTo = Math.max(before - 1, meanHeight, withPeaks ? 1 : 0);
      let y = 1;
      let at = (height - 1) * width + x;
      for (; y < edgeFrom; y++, at -= width) pixels[at] = solid;
      for (; y <= edgeTo; y++, at -= width) pixels[at] = edge;
      for (; y <= peakHeight; y++, at -= width) pixels[at] = faint;
      before = meanHeight;
    }
  }
}
