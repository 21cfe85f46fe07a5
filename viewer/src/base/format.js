/**
 * Three significant digits, as the command line prints them.
 * @param {number} nanoseconds
 * @returns {string}
 */
export function duration(nanoseconds) {
  if (nanoseconds < 0) return `-${duration(-nanoseconds)}`;
  if (nanoseconds < 1000) return `${Math.round(nanoseconds)} ns`;
  let step = 10;
  for (const unit of ["µs", "ms", "s"]) {
    for (let decimals = 2; decimals >= 0; decimals--, step *= 10) {
      const rounded = Math.round(nanoseconds / step);
      if (rounded < 1000) return `${(rounded / 10 ** decimals).toFixed(decimals)} ${unit}`;
    }
  }
  return `${Math.round(nanoseconds / 1e9)} s`;
}

/**
 * As the command line prints them.
 * @param {number} size
 * @returns {string}
 */
export function bytes(size) {
  if (size < 0) return `-${bytes(-size)}`;
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  let unit = 0;
  for (; size >= 1024 && unit + 1 < units.length; size /= 1024) unit++;
  return `${size >= 100 || unit === 0 ? Math.round(size) : Number(size.toPrecision(3))} ${units[unit]}`;
}

/**
 * A time since the trace's start, with the digits that tell apart two that are `step` apart.
 * @param {number} nanoseconds
 * @param {number} step
 * @param {number} [largest] Of the times that are shown together, so that they share a unit.
 */
export function offset(nanoseconds, step, largest = nanoseconds) {
  const [unit, power] = largest >= 1e9 ? ["s", 9] : largest >= 1e6 ? ["ms", 6] : ["µs", 3];
  const decimals = clamp(power - Math.floor(Math.log10(step)), 0, power);
  return `${(nanoseconds / 10 ** power).toFixed(decimals)} ${unit}`;
}

/**
 * Seconds on the trace's own clock, as the filters take them.
 * @param {bigint} origin
 * @param {number} nanoseconds Since the origin.
 */
export function timestamp(origin, nanoseconds) {
  const digits = String(origin + BigInt(Math.round(nanoseconds))).padStart(10, "0");
  return `${digits.slice(0, -9)}.${digits.slice(-9)}`.replace(/000$/, "");
}

const grouped = new Intl.NumberFormat("en-US", { maximumFractionDigits: 3 });

/**
 * @param {number} value
 * @param {string} [singular]
 */
export function count(value, singular) {
  const plural = value === 1 ? "" : singular?.endsWith("s") ? "es" : "s";
  return grouped.format(value) + (singular ? ` ${singular}${plural}` : "");
}

/** @param {number} share 0 to 100. */
export function percent(share) {
  return `${share.toFixed(Math.abs(share) < 9.95 && share !== 0 ? 1 : 0)}%`;
}

/** @param {number} khz */
export function frequency(khz) {
  return khz >= 1e6 ? `${(khz / 1e6).toFixed(2)} GHz` : `${Math.round(khz / 1000)} MHz`;
}

/** @param {string} text */
export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** @param {string} word */
export function shellQuoted(word) {
  return /^[\w./+][\w./+-]*$/.test(word) ? word : `'${word.replace(/^-/, "./-").replaceAll("'", "'\\''")}'`;
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
export function clamp(value, least, most) {
  return Math.max(least, Math.min(most, value));
}
