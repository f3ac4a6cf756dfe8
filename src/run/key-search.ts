import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Basis, basisName, pepperOf } from '../landing/erasures.ts';
import { MASK_KEY } from '../landing/field-policy.ts';
import type { Journal } from '../landing/journal.ts';
import type { Contract } from '../model/contract.ts';
import { fingerprint } from '../model/fingerprint.ts';
import type { Warehouse } from '../model/warehouse.ts';
import { asColumn, type ErasedKeys } from '../promote/erased-keys.ts';
import { targetAdapter } from '../registry.ts';
import type { Job } from './resources.ts';
import { Turns } from './turns.ts';
import { memoryBudget, targetOf } from './warehouse.ts';

/** One resource, whose lock is held. */
export interface Searched {
  job: Job;
  contract: Contract;
  journal: Journal;
}

export function erasedKeys(
  { job, contract, journal }: Searched,
  erasures: (Basis & { digests: string[] })[],
): ErasedKeys[] {
  const groups = new Map<string, ErasedKeys>();
  for (const erasure of erasures) {
    const group = groups.get(basisName(erasure)) ?? {
      key: erasure.key.map((column) => asColumn(column, contract)),
      pepper: pepperOf(journal, erasure, job.workspace.environment[MASK_KEY]),
      digests: [],
    };
    groups.set(basisName(erasure), { ...group, digests: [...group.digests, ...erasure.digests] });
  }
  return [...groups.values()];
}

/** Gives work a private folder and an empty database, since landing must not wait for the warehouse. */
export async function withScratch<Result>(
  { job: { workspace, options }, contract }: Searched,
  work: (scratch: Warehouse, folder: string) => Promise<Result>,
): Promise<Result> {
  const prefix = `das-erasing-${fingerprint([workspace.root, workspace.landing, contract.id]).slice(0, 16)}-`;
  const remove = (folder: string) => rm(folder, { recursive: true, force: true });
  // A killed run's folder may hold erased rows. Only its own user can remove it.
  for (const name of (await readdir(tmpdir())).filter((some) => some.startsWith(prefix)))
    await Promise.allSettled([remove(join(tmpdir(), name))]);
  const folder = await mkdtemp(join(tmpdir(), prefix));
  let scratch: Warehouse | undefined;
  try {
    const { context } = await targetOf(workspace, options);
    const opened = await (await targetAdapter('duckdb')).open({ ...context, database: join(folder, 'scratch.duckdb') });
    scratch = opened;
    // Slices land side by side, and share the one connection.
    const turns = new Turns(1);
    const rows = <Shape>(sql: string) =>
      turns.take(() => opened.withinBudget(memoryBudget(contract), () => opened.rows<Shape>(sql)));
    return await work({ ...opened, rows }, folder);
  } finally {
    await scratch?.close();
    await remove(folder);
  }
}
