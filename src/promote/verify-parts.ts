import type { Contract } from '../model/contract.ts';
import type { Delivery, LoadHistory } from '../model/load.ts';
import { DasError, problem } from '../model/problem.ts';

const PARTS_CHECKED_AT_ONCE = 8;

export class DamagedParts extends DasError {
  readonly keys: string[];

  constructor(keys: string[], ...[problems]: ConstructorParameters<typeof DasError>) {
    super(problems);
    this.keys = keys;
  }
}

export async function findDamaged(history: LoadHistory, inputs: Delivery[]) {
  const parts = inputs.flatMap(({ receipt, load }) => receipt.parts.map((part) => ({ part, load: load.id })));
  const damaged = [];
  for (let start = 0; start < parts.length; start += PARTS_CHECKED_AT_ONCE) {
    const some = parts.slice(start, start + PARTS_CHECKED_AT_ONCE);
    const intact = await Promise.all(some.map(({ part }) => history.isIntact(part)));
    damaged.push(...some.filter((_, index) => !intact[index]));
  }
  return damaged;
}

export async function verifyParts(contract: Contract, history: LoadHistory, inputs: Delivery[]): Promise<void> {
  const damaged = await findDamaged(history, inputs);
  const [first] = damaged;
  if (!first) return;
  const message = `${contract.id}: a part of load ${first.load} is missing or does not match its digest; nothing was promoted`;
  const help = `restore it from a backup, or run \`das ingest ${contract.id}\` to read the source again. If the source no longer has it, \`das landing forget ${contract.id} --load ${first.load}\` gives it up`;
  throw new DamagedParts(
    damaged.map(({ part }) => part.key),
    [problem('damagedLanding', message, { place: history.place(first.part), help })],
  );
}
