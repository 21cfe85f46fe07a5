// Reads the columns that are embedded in the page. docs/page-format.md describes them.

/** @param {string} name */
function elementOf(name) {
  const element = document.querySelector(`script[data-column="${name}"]`);
  if (!(element instanceof HTMLElement)) throw new Error(`its column ${name} is missing`);
  return element;
}

/** @param {string} base64 */
function bytesOf(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

/** @param {HTMLElement} element */
async function unpack(element) {
  const packed = bytesOf(element.textContent ?? "");
  const stream = new DecompressionStream("deflate");
  const bytes = new Uint8Array(Number(element.dataset.bytes));
  const drain = async () => {
    const reader = stream.readable.getReader();
    for (let at = 0, piece; (piece = (await reader.read()).value); at += piece.length) bytes.set(piece, at);
  };
  const writer = stream.writable.getWriter();
  await Promise.all([writer.write(packed), writer.close(), drain()]);
  return bytes;
}

/** Reads base-128 numbers. They are multiplied up, because a shift would cut them to 32 bits. */
class Varints {
  at = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
  }

  unsigned() {
    let value = 0;
    for (let weight = 1, byte = 128; byte >= 128; weight *= 128) {
      byte = this.bytes[this.at++];
      value += (byte & 127) * weight;
    }
    return value;
  }

  signed() {
    const first = this.bytes[this.at++];
    const size = ((first & 127) >> 1) + (first < 128 ? 0 : this.unsigned() * 64);
    return first & 1 ? -size - 1 : size;
  }
}

/**
 * A column of numbers, as the page describes it. Whole numbers that fit 32 bits index arrays much faster as such.
 * @param {string} name
 */
export async function numbers(name) {
  const element = elementOf(name);
  const { rows, coding, holds = "" } = element.dataset;
  const values = new (/^(id|enum|parent|small)\b/.test(holds) ? Int32Array : Float64Array)(Number(rows));
  readNumbers(new Varints(await unpack(element)), coding === "delta" ? 1 : 0, values);
  if (holds === "parent") values.forEach((steps, row) => (values[row] = steps === 0 ? -1 : row - steps));
  return values;
}

/**
 * @param {Varints} varints
 * @param {0 | 1} carried How much of each row the next one starts from.
 * @param {Float64Array | Int32Array} values
 */
function readNumbers(varints, carried, values) {
  const scale = varints.unsigned();
  for (let row = 0, value = 0; row < values.length; row++)
    values[row] = value = value * carried + varints.signed() * scale;
}

/**
 * A column of 64-bit words, each of which is an integer or the bits of a real.
 * @param {string} name
 */
export async function words(name) {
  const view = new DataView((await unpack(elementOf(name))).buffer);
  return {
    /** @param {number} row */
    integer: (row) => view.getInt32(8 * row + 4, true) * 2 ** 32 + view.getUint32(8 * row, true),
    /** @param {number} row */
    real: (row) => view.getFloat64(8 * row, true),
  };
}

/** @typedef {Record<"ts" | "dur" | "cpu_dur" | "child_dur", Float64Array> & Record<string, Int32Array>} Columns */

/**
 * Every column of numbers that the page has for a table.
 * @param {string} table
 * @returns {Promise<Columns>}
 */
export async function columns(table) {
  const names = [...document.scripts].flatMap(({ dataset: { column, coding = "" } }) =>
    column?.startsWith(`${table}.`) && /plain|delta/.test(coding) ? column : [],
  );
  if (names.length === 0) throw new Error(`its table ${table} is missing`);
  const named = names.map(async (name) => [name.split(".")[1], await numbers(name)]);
  return Object.fromEntries(await Promise.all(named));
}

/**
 * A column of text, decoded as it is asked for. The row -1 is empty.
 * @param {string} name
 */
export async function texts(name) {
  const element = elementOf(name);
  const varints = new Varints(await unpack(element));
  const starts = new Uint32Array(Number(element.dataset.rows));
  for (let row = 0; row < starts.length; row++) {
    starts[row] = varints.at;
    const size = varints.unsigned();
    varints.at += size;
  }
  const decoder = new TextDecoder();
  /** @type {string[]} */
  const decoded = new Array(starts.length);
  /** @param {number} row */
  const decode = (row) => {
    varints.at = starts[row];
    const size = varints.unsigned();
    return decoder.decode(varints.bytes.subarray(varints.at, varints.at + size));
  };
  return (/** @type {number} */ row) => (row < 0 ? "" : (decoded[row] ??= decode(row)));
}

/** @param {string} name */
export async function json(name) {
  return JSON.parse((await texts(name))(0));
}

/**
 * A Table of the C++ library, without the columns that are all NULL.
 * @typedef {{columns: Record<string, any[]>, units: Record<string, string>, notes: string[]}} Table
 */

/**
 * @param {Table} table
 * @returns {Record<string, any>[]} Without the cells that are NULL.
 */
export function rowsOf(table) {
  const all = Object.entries(table.columns);
  return (all[0]?.[1] ?? []).map((_, row) =>
    Object.fromEntries(all.map(([name, cells]) => [name, cells[row] ?? undefined])),
  );
}
