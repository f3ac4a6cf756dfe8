import { randomUUID } from 'node:crypto';
import type { Contract } from '../model/contract.ts';
import { remembered } from '../model/deliveries.ts';
import { fingerprint } from '../model/fingerprint.ts';
import type { Manifest, Plan, Slice } from '../model/load.ts';
import { failure, stopIfAborted } from '../model/problem.ts';
import type { Observer } from '../model/progress.ts';
import type { Extraction, Source } from '../model/source.ts';
import { type Choice, chooseFiles, type Intent } from './choose-files.ts';
import { fieldPolicy } from './field-policy.ts';
import type { Journal } from './journal.ts';
import { PartWriter } from './part-writer.ts';
import { resumption } from './watermark.ts';

/** Small files spend their time waiting for the disk to confirm, and those waits can overlap. */
const FILES_AT_ONCE = 4;

export interface LandOptions extends Observer {
  fullRefresh?: boolean;
  maskKey?: string;
}

export interface Landed {
  loads: Manifest[];
  notices: string[];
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
  const origin = fingerprint(source.origin);
  const previous = remembered(journal.loads).at(-1)?.manifest;
  if (previous && previous.origin !== origin && !fullRefresh) {
    throw failure('originChanged', `${contract.id} was landed from another place than ${source.origin}`, {
      help: `if the data has moved, run \`das ingest ${contract.id} --full-refresh\`; if not, correct the source's endpoint`,
    });
  }
  const { fates, summary } = fieldPolicy(contract, options.maskKey);
  const request = fingerprint({ origin, fields: summary, ...source.asks(contract) });
  const resumed = fullRefresh || !contract.cursor ? undefined : resumption(journal.loads, contract.columns);
  const from = resumed?.base.manifest.request === request && previous?.request === request ? resumed : undefined;

  const extraction = await source.plan({ contract, watermark: from?.watermark, fates });
  try {
    const { scope, slices } = extraction;
    // Once files have landed, an empty folder only means that they were archived.
    if (slices.length === 0 && !previous) {
      throw failure('sourceFailed', `no file in ${source.origin} matches ${contract.specRef.path}`, {
        place: contract.file,
        help: 'check path in das.spec_ref',
      });
    }
    const { intents, notices }: Choice =
      scope === 'files'
        ? chooseFiles(contract, { loads: journal.loads, offer: extraction, request, fullRefresh })
        : { intents: [{ scope, slices, base: scope === 'changes' ? from?.base.id : undefined }], notices: [] };
    const loads: Manifest[] = [];
    for (const intent of intents) {
      const reading = { contract, extraction, journal, options };
      loads.push(await landLoad(reading, { ...intent, origin, request }));
    }
    if (intents.length === 0 && journal.hasUnfinished) await journal.sweep();
    return { loads, notices: [...(extraction.notices ?? []), ...notices] };
  } finally {
    await extraction.close?.();
  }
}

type Wanted = Intent & Pick<Plan, 'origin' | 'request' | 'byUser'>;

/** Claims the next number, or takes up a killed load that was to read the very same content. */
async function begin(journal: Journal, wanted: Wanted) {
  const { plan: killed, receipts } = await journal.unfinished();
  const { id, uid, extractedAt, ...asked } = killed ?? {};
  const resumable = wanted.slices.every(({ digest }) => digest) && receipts.some(Boolean);
  if (killed && resumable && fingerprint(asked) === fingerprint(wanted)) {
    await journal.sweep(receipts);
    return { plan: killed, receipts };
  }
  await journal.sweep();
  const plan = { id: journal.nextId, uid: randomUUID(), extractedAt: new Date().toISOString(), ...wanted };
  await journal.claim(plan);
  return { plan, receipts: [] };
}

/** Records a load that brings no rows, and takes files out of the resource. */
export async function landWithdrawal(
  journal: Journal,
  { origin, request }: Manifest,
  withdrawn: string[],
): Promise<Manifest> {
  const { plan } = await begin(journal, { scope: 'parts', slices: [], withdrawn, byUser: true, origin, request });
  return journal.commit(plan, []);
}

interface Reading {
  contract: Contract;
  extraction: Extraction;
  journal: Journal;
  options: LandOptions;
}

async function landLoad({ contract, extraction, journal, options }: Reading, wanted: Wanted): Promise<Manifest> {
  const { plan, receipts } = await begin(journal, wanted);
  let rows = 0;
  const landSlice = async (slice: Slice, index: number) => {
    const writer = new PartWriter((part, gzipped, partRows) => journal.putPart(plan, index, part, gzipped, partRows));
    try {
      const facts = await extraction.read(slice, async (batch) => {
        stopIfAborted(options.signal);
        await writer.write(batch);
        if (slice.keysOnly) return;
        rows += batch.rows;
        const progress = batch.progress === undefined ? undefined : (index + batch.progress) / plan.slices.length;
        options.onProgress?.({ type: 'land', resource: contract.id, rows, progress });
      });
      const receipt = { ...slice, ...facts, ...(await writer.finish()) };
      await journal.putReceipt(plan, index, receipt);
      receipts[index] = receipt;
    } finally {
      await writer.settle();
    }
  };

  const queue = plan.slices.entries();
  const errors: unknown[] = [];
  const work = async () => {
    for (const [index, slice] of queue) {
      if (!receipts[index] && errors.length === 0) await landSlice(slice, index).catch((error) => errors.push(error));
    }
  };
  await Promise.all(Array.from({ length: extraction.scope === 'files' ? FILES_AT_ONCE : 1 }, work));
  if (errors.length > 0) {
    // Gives the space back at once. If even that fails, the next run does it, and the first error is the one to show.
    await journal.sweep(receipts.some(Boolean) ? receipts : []).catch(() => undefined);
    throw errors[0];
  }
  return journal.commit(
    plan,
    receipts.filter((receipt) => receipt !== undefined),
  );
}
