import type { Contract } from '../model/contract.ts';
import { remembered } from '../model/deliveries.ts';
import { fingerprint } from '../model/fingerprint.ts';
import { erasedRowsOf, isPruned, type LandedLoad, type Manifest, rowsOf, stateOf } from '../model/load.ts';
import { counted } from '../model/names.ts';
import { columnsRead } from '../model/nested.ts';
import { failure } from '../model/problem.ts';
import type { Observer } from '../model/progress.ts';
import type { Extraction, Source } from '../model/source.ts';
import { beginLoad, resumable } from './begin-load.ts';
import { type Choice, chooseFiles } from './choose-files.ts';
import { fieldPolicy } from './field-policy.ts';
import type { Journal } from './journal.ts';
import { landSlices } from './land-slices.ts';
import type { Sieve } from './sieve.ts';
import { resumption } from './watermark.ts';

export interface LandOptions extends Observer {
  fullRefresh?: boolean;
  maskKey?: string;
  /** The most slices that are read at the same time. */
  slicesAtOnce?: number;
  /** Where keys were erased, it keeps their rows from landing. */
  sieve?: Sieve;
}

export interface Landed {
  loads: Manifest[];
  notices: string[];
}

/** What a read of one resource starts from. It contacts nothing, and changes nothing. */
export async function startingPoint(contract: Contract, source: Source, journal: Journal, options: LandOptions) {
  const { fullRefresh = false } = options;
  const origin = fingerprint(source.origin);
  const latest = remembered(journal.loads).at(-1);
  if (latest && latest.manifest.origin !== origin && !fullRefresh) {
    throw failure('originChanged', `${contract.id} was landed from another place than ${source.origin}`, {
      help: `check the source's endpoint for a slip; if the data has really moved, run \`das ingest ${contract.id} --full-refresh\``,
    });
  }
  const { fates, summary, nested } = fieldPolicy(contract, options.maskKey, journal.loads);
  const request = fingerprint({ origin, fields: summary, ...source.asks(contract) });
  const asksTheSame = !fullRefresh && latest?.manifest.request === request;
  const resumed = asksTheSame && contract.cursor ? resumption(journal.loads, columnsRead(contract)) : undefined;
  const from = resumed?.base.manifest.request === request ? resumed : undefined;
  const [base, watermark] = [from?.base.id, from?.watermark];
  const unfinished = await resumable(journal, request, base);
  return { origin, request, fates, nested, latest, asksTheSame, base, watermark, unfinished };
}

/** Reads what is new of one resource into the landing zone. */
export async function landResource(
  contract: Contract,
  source: Source,
  journal: Journal,
  options: LandOptions,
): Promise<Landed> {
  const { fullRefresh = false } = options;
  await journal.mend();
  const start = await startingPoint(contract, source, journal, options);
  const { origin, request, fates, latest, watermark, unfinished } = start;

  const extraction = await source.plan({ contract, watermark, unfinished: unfinished?.plan.slices, fates });
  try {
    const { scope, slices } = extraction;
    // Once files have landed, an empty folder only means that they were archived.
    if (slices.length === 0 && !latest) {
      throw failure('sourceFailed', `no file in ${source.origin} matches ${contract.specRef.path}`, {
        place: contract.file,
        help: 'check path in das.spec_ref',
      });
    }
    const isUnchanged = contract.checksum && start.asksTheSame && latest && (await stillHolds(latest, extraction));
    const { intents, notices }: Choice =
      scope === 'files'
        ? chooseFiles(contract, { loads: journal.loads, offer: extraction, request, fullRefresh })
        : {
            intents: isUnchanged ? [] : [{ scope, slices, base: scope === 'changes' ? start.base : undefined }],
            notices: [],
          };
    const loads: Manifest[] = [];
    for (const intent of intents) {
      const unbounded = await options.sieve?.withoutErasedBounds(intent.slices);
      const wanted = { ...intent, slices: unbounded ?? intent.slices, origin, request };
      const begun = await beginLoad(journal, wanted, unfinished, extraction.holds);
      const { plan, receipts } = begun;
      const done = receipts.filter(Boolean).length;
      if (done > 0)
        notices.push(
          `load ${plan.id}, begun at ${plan.extractedAt}, was resumed with ${done} of its ${plan.slices.length} slices landed`,
        );
      loads.push(
        await landSlices({ contract, extraction, journal, options, slices: unbounded && intent.slices }, begun),
      );
    }
    const erased = loads.reduce((sum, load) => sum + erasedRowsOf(load), 0);
    if (erased > 0) notices.push(`left out ${counted(erased, 'row')} of erased keys, which the source still has`);
    const { unused } = start.nested;
    if (unused.length > 0 && !unfinished && loads.some((load) => load.scope !== 'changes' && rowsOf(load) > 0))
      notices.push(`das.exclude took nothing out for ${unused.join(', ')}: no JSON value has such a member`);
    if (intents.length === 0 && journal.hasUnfinished) await journal.sweep();
    return { loads, notices: [...(extraction.notices ?? []), ...notices] };
  } finally {
    await extraction.close?.();
  }
}

/** Whether, by the source's own checksums, a read would bring just what this load did. */
async function stillHolds(load: LandedLoad, { holds }: Extraction): Promise<boolean> {
  const { complete, slices } = load.manifest;
  if (!complete || isPruned(load) || !['waiting', 'promoted'].includes(stateOf(load))) return false;
  for (const receipt of slices) if (receipt.sourceChecksum === undefined || !(await holds?.(receipt))) return false;
  return true;
}

/** Records a load that brings no rows, and takes files out of the resource. */
export async function landWithdrawal(
  journal: Journal,
  { origin, request }: Manifest,
  withdrawn: string[],
): Promise<Manifest> {
  const { plan } = await beginLoad(journal, { scope: 'parts', slices: [], withdrawn, byUser: true, origin, request });
  return journal.commit(plan, []);
}
