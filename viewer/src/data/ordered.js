// Searches in rows that are in time order.

/**
 * The first index from `start` on whose value is above `limit`, or the length. It strides ahead before it
 * halves, so an answer that is near costs little.
 * @param {Float64Array} ascending
 * @param {number} limit
 */
export function firstAbove(ascending, limit, start = 0) {
  let low = start;
  let high = start;
  for (let stride = 1; high < ascending.length && ascending[high] <= limit; stride *= 4) {
    low = high + 1;
    high += stride;
  }
  high = Math.min(high, ascending.length);
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (ascending[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * Gives a function from a key to its rows, in their order. Rows whose key is -1 are left out.
 * @param {Int32Array} keys
 * @param {number} keyCount
 */
export function rowsByKey(keys, keyCount) {
  const starts = new Int32Array(keyCount + 2);
  for (let row = 0; row < keys.length; row++) if (keys[row] >= 0) starts[keys[row] + 2]++;
  for (let key = 1; key < starts.length; key++) starts[key] += starts[key - 1];
  const rows = new Int32Array(starts[keyCount + 1]);
  for (let row = 0; row < keys.length; row++) if (keys[row] >= 0) rows[starts[keys[row] + 1]++] = row;
  return (/** @type {number} */ key) => rows.subarray(starts[key], starts[key + 1]);
}

/**
 * @template T, K
 * @param {Iterable<T>} items
 * @param {(item: T) => K} keyOf
 */
export function grouped(items, keyOf) {
  /** @type {Map<K, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/**
 * Makes the value when it is first asked for.
 * @template T
 * @param {() => T} make
 */
export function lazy(make) {
  /** @type {T | undefined} */
  let value;
  return () => (value ??= make());
}
