import { createHash } from 'node:crypto';

/** The same seed always gives the same choices. */
export function randomFrom(seed) {
  let draws = 0;
  const fraction = () => createHash('sha256').update(`${seed} ${draws++}`).digest().readUInt32BE() / 2 ** 32;
  const below = (limit) => Math.floor(fraction() * limit);
  const pick = (items) => items[below(items.length)];
  return {
    below,
    pick,
    chance: (probability) => fraction() < probability,
    /** A name from `{ name: weight }`. */
    weighted: (weights) => pick(Object.entries(weights).flatMap(([name, weight]) => Array(weight).fill(name))),
    shuffled: (items) =>
      items
        .map((item) => [fraction(), item])
        .sort(([a], [b]) => a - b)
        .map(([, item]) => item),
  };
}

/** DAS_MODEL_SEEDS raises the number of seeds, and DAS_MODEL_FIRST_SEED moves them. */
export function seeds(usual) {
  const first = Number(process.env.DAS_MODEL_FIRST_SEED ?? 1);
  return Array.from({ length: Number(process.env.DAS_MODEL_SEEDS ?? usual) }, (_, index) => first + index);
}
