import { type ErasedFromLanding, eraseFromLoads, unsearchableParts } from '../landing/erase-loads.ts';
import { basisFor, beginErasure } from '../landing/erasures.ts';
import { MASK_KEY, refuseKeylessMask } from '../landing/field-policy.ts';
import { Journal } from '../landing/journal.ts';
import type { Contract } from '../model/contract.ts';
import { abridged, counted } from '../model/names.ts';
import { failure } from '../model/problem.ts';
import type { ErasedFromWarehouse } from '../promote/erase-rows.ts';
import { asErasedColumn, type ErasedKeys } from '../promote/erased-keys.ts';
import { keyFinder } from '../promote/key-finder.ts';
import type { Workspace } from '../workspace/settings.ts';
import { finishErasures, finishInLanding, withErasedRows } from './erasures.ts';
import { digestsOfGiven, type GivenKey, textsOf } from './given-keys.ts';
import { erasedKeys, withScratch } from './key-search.ts';
import { transforming } from './models.ts';
import { oneResource } from './one-resource.ts';
import { type Recording, recorded } from './recorded.ts';
import { type Findings, findings, Reporter, type RunReport } from './report.ts';
import type { Run } from './run.ts';
import type { Patience } from './wait.ts';
import { withZone } from './zone.ts';

const MOST_KEYS = 10_000;

export interface EraseOptions extends Patience, Recording {
  keys: readonly GivenKey[];
  /** Count what would go, and change nothing. */
  dryRun?: boolean;
}

/** What went, or would go. It holds no value of a key. */
export interface Erased extends ErasedFromWarehouse {
  keys: number;
  /** The keys that no row has, by their place among those given, from 1. */
  unknownKeys: number[];
  landedRows: number;
  /** The loads that held those rows. */
  loads: number[];
  /** The landed rows that stay, as their key cannot be read. */
  keylessRows: number;
}

export type EraseReport = Findings<Erased> & Pick<RunReport, 'dryRun' | 'warnings'>;

/** Removes every row of some keys from the landing zone and the warehouse, and keeps them from landing again. */
export async function erase(workspace: Workspace, resource: string, options: EraseOptions): Promise<EraseReport> {
  const { keys = [], dryRun = false } = options;
  const usage = failure('usage', `name one resource, and from 1 to ${MOST_KEYS} keys`, {
    help: 'as in `das erase shop.customers --key 1042`',
  });
  if (keys.length === 0 || keys.length > MOST_KEYS) throw usage;
  const contract = await oneResource(workspace, resource, usage);
  if (contract.key.length === 0) {
    throw failure('usage', `${contract.id} has no key to erase by`, {
      place: contract.file,
      help: `mark the key's columns with primaryKey: true, and run \`das rebuild ${contract.id}\``,
    });
  }
  const texts = keys.map((key, nth) => textsOf(contract, key, nth));
  const found = new Map<string, Erased>();
  const report = await recorded(workspace, 'erase', options, async (begin) => {
    const reporter = new Reporter();
    reporter.of(contract.id);
    await begin(reporter);
    await withZone(workspace, { ...options, resources: [contract.id] }, (zone) =>
      reporter.attempt(contract.id, async ({ notices }) => {
        const run = { workspace, zone, reporter, options };
        const erased = await eraseKeys(run, contract, texts);
        if (!erased) return;
        found.set(contract.id, erased);
        if (erased.derived) await (await transforming()).afterErasure(run, contract.id, erased.derived);
        const { unknownKeys } = erased;
        if (unknownKeys.length === keys.length) notices.push('no row has such a key');
        else if (unknownKeys.length > 0) notices.push(`no row has key number ${abridged(unknownKeys.map(String), 20)}`);
        if (!workspace.environment[MASK_KEY])
          notices.push(`with no ${MASK_KEY} set, whoever reads the landing zone can test a guess at an erased key`);
      }),
    );
    return reporter.finish(dryRun);
  });
  return Object.assign(findings(report, found), { dryRun, warnings: report.warnings });
}

/** Every refusal comes before the erasure's record, and every change after it. Undefined where a step has failed. */
async function eraseKeys(run: Run, contract: Contract, texts: string[][]): Promise<Erased | undefined> {
  const { workspace, zone, options } = run;
  const secret = workspace.environment[MASK_KEY] || undefined;
  refuseKeylessMask(contract.id, contract.key, secret);
  const journal = await Journal.open(zone.store, contract);
  const searched = { job: run, contract, journal };
  // A lone text column may be masked some day, or have been.
  const mayBeMasked = secret !== undefined && contract.key.length === 1 && contract.key[0]?.type.kind === 'text';
  const key = contract.key.map((column) => asErasedColumn({ ...column, masked: column.masked || mayBeMasked }));
  const basis = basisFor(journal, key, secret);
  const [group] = erasedKeys(searched, [{ ...basis, digests: [] }]) as [ErasedKeys];

  let landed: ErasedFromLanding | undefined;
  const { byKey, ...given } = await withScratch(searched, async (scratch) => {
    const byKey = await digestsOfGiven(scratch, contract, group, texts, secret);
    const digests = [...new Set(byKey.flat())].sort();
    const finder = keyFinder(scratch, contract, [{ ...group, digests }]);
    if (options.dryRun) landed = await eraseFromLoads(journal, finder, options);
    else await unsearchableParts(journal, finder);
    return { byKey, digests, keyCount: new Set(byKey.map(([plain]) => plain)).size };
  });
  let stored: ErasedFromWarehouse | undefined;
  let held = new Set<string>();
  const fitting = await withErasedRows(run, [contract], async (rows) => {
    await rows.refuseMisfit();
    held = new Set(await rows.digestsHeld({ ...group, ...given }));
    if (options.dryRun) stored = await rows.delete([{ ...group, ...given }], options);
  });
  if (fitting.length === 0) return undefined;

  if (!options.dryRun) {
    await beginErasure(journal, { ...basis, ...given });
    landed = await finishInLanding(searched);
    const finished = await finishErasures(run, [contract]);
    if (!finished.has(contract)) return undefined;
    stored = finished.get(contract);
  }
  const { rows: landedRows = 0, loads = [], keyless = new Map<number, number>() } = landed ?? {};
  const keylessRows = [...keyless.values()].reduce((sum, count) => sum + count, 0);
  if (keylessRows > 0) {
    run.reporter
      .of(contract.id)
      .notices.push(
        `the key cannot be read in ${counted(keylessRows, 'landed row')} (load ${abridged([...keyless.keys()].map(String))}). Those of erased keys go once the contract reads it, as with das.aliases or das.format`,
      );
  }
  const hadRow = (digest: string) => held.has(digest) || landed?.digests.has(digest);
  const unknownKeys = byKey.flatMap((digests, index) => (digests.some(hadRow) ? [] : index + 1));
  return {
    keys: given.keyCount,
    unknownKeys,
    landedRows,
    loads,
    keylessRows,
    versions: 0,
    childVersions: 0,
    rejects: 0,
    ...stored,
  };
}
