// 4x4 matrices, column by column.

/** @typedef {{[index: number]: number, length: number}} Numbers */

export const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];

/** @template {Numbers} T @param {ArrayLike<number>} a @param {ArrayLike<number>} b @param {T} out May be `b`. */
export function multiply(a, b, out) {
  for (let at = 0; at < 16; at += 4) {
    const x = b[at], y = b[at + 1], z = b[at + 2], w = b[at + 3];
    for (let row = 0; row < 4; row++) out[at + row] = a[row] * x + a[4 + row] * y + a[8 + row] * z + a[12 + row] * w;
  }
  return out;
}

/** @param {ArrayLike<number>} m @param {ArrayLike<number>} v Four numbers. */
export function transform(m, v) {
  return [0, 1, 2, 3].map((row) => m[row] * v[0] + m[4 + row] * v[1] + m[8 + row] * v[2] + m[12 + row] * v[3]);
}

/** The inverse of a flat matrix is not finite. @param {ArrayLike<number>} m */
export function invert(m) {
  const inverse = new Float64Array(16);
  for (let row = 0; row < 4; row++) {
    const r0 = row < 1 ? 1 : 0, r1 = row < 2 ? 2 : 1, r2 = row < 3 ? 3 : 2;
    for (let column = 0; column < 4; column++) {
      const a = column < 1 ? 4 : 0, b = column < 2 ? 8 : 4, c = column < 3 ? 12 : 8;
      const minor = m[a + r0] * (m[b + r1] * m[c + r2] - m[b + r2] * m[c + r1]) -
        m[b + r0] * (m[a + r1] * m[c + r2] - m[a + r2] * m[c + r1]) + m[c + r0] * (m[a + r1] * m[b + r2] - m[a + r2] * m[b + r1]);
      inverse[4 * row + column] = (row + column) % 2 ? -minor : minor;
    }
  }
  const determinant = m[0] * inverse[0] + m[1] * inverse[4] + m[2] * inverse[8] + m[3] * inverse[12];
  for (let i = 0; i < 16; i++) inverse[i] /= determinant;
  return inverse;
}

/** Makes a matrix of its upper three rows. @param {ArrayLike<number>} rows @param {number} at @param {Float64Array} out */
export function fromRows(rows, at, out) {
  for (let column = 0; column < 4; column++) {
    for (let row = 0; row < 3; row++) out[4 * column + row] = rows[at + 4 * row + column];
    out[4 * column + 3] = column === 3 ? 1 : 0;
  }
  return out;
}
