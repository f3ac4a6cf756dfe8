export type Matrix = readonly [a: number, b: number, c: number, d: number, e: number, f: number];
export type Point = [x: number, y: number];

export const IDENTITY: Matrix = [1, 0, 0, 1, 0, 0];

export function apply([a, b, c, d, e, f]: Matrix, x: number, y: number): Point {
  return [a * x + c * y + e, b * x + d * y + f];
}

/** First `inner`, then `outer`. */
export function compose(outer: Matrix, [a, b, c, d, e, f]: Matrix): Matrix {
  const linear: Matrix = [outer[0], outer[1], outer[2], outer[3], 0, 0];
  return [...apply(linear, a, b), ...apply(linear, c, d), ...apply(outer, e, f)];
}

export function moved(matrix: Matrix, x: number, y: number): Matrix {
  return compose(matrix, [1, 0, 0, 1, x, y]);
}
