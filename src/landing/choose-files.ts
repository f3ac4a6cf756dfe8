import type { Contract } from '../model/contract.ts';
import { deliveriesOf, remembered, standingFiles } from '../model/deliveries.ts';
import {
  type Delivery,
  isLanded,
  isPruned,
  type Load,
  lastVerdict,
  type Plan,
  type Slice,
  stateOf,
} from '../model/load.ts';
import { naturalOrder } from '../model/names.ts';
import type { Offer } from '../model/source.ts';

export type Intent = Pick<Plan, 'scope' | 'slices' | 'base' | 'withdrawn' | 'renamed'>;

export interface Choice {
  /** The loads to land, in order. */
  intents: Intent[];
  notices: string[];
}

interface Situation {
  loads: readonly Load[];
  offer: Offer;
  request: string;
  fullRefresh: boolean;
}

/** Decides which of the files that are there now have to land. */
export function chooseFiles(contract: Contract, situation: Situation): Choice {
  const { loads, offer, request, fullRefresh } = situation;
  const damaged = new Set(loads.flatMap((load) => lastVerdict(load, 'failed')?.damagedParts ?? []));
  const pruned = new Set(loads.filter(isPruned).map(({ id }) => id));
  const holds = (delivery: Delivery | undefined, file: Slice) =>
    !fullRefresh &&
    delivery !== undefined &&
    delivery.receipt.digest === file.digest &&
    delivery.load.request === request &&
    !pruned.has(delivery.load.id) &&
    !delivery.receipt.parts.some(({ key }) => damaged.has(key));
  const keptOut = fullRefresh ? [] : withdrawnByUser(loads);
  const files = offer.slices.filter(
    (file) => !keptOut.some(({ name, receipt }) => name === file.name && receipt.digest === file.digest),
  );

  if (offer.covers && contract.files === 'parts') return chooseParts(situation, files, holds, namesItsFile(contract));
  const [only, another] = standingFiles(loads);
  const isCurrent = (file: Slice) => !another && only?.name === file.name && holds(only, file);
  if (offer.covers) return chooseSnapshots(situation, files, isCurrent);
  const changed = files.filter((file) => !isCurrent(file));
  return { intents: changed.map((file) => ({ scope: 'complete', slices: [file] })), notices: [] };
}

/** Then a renamed file's rows have changed, though its bytes have not. */
function namesItsFile({ specRef }: Contract): boolean {
  return Object.values(specRef.inject ?? {}).includes('file');
}

type Holds = (delivery: Delivery | undefined, file: Slice) => boolean;

function chooseParts({ loads, offer }: Situation, files: Slice[], holds: Holds, rowsHoldName: boolean): Choice {
  const standing = new Map(standingFiles(loads).map((delivery) => [delivery.name, delivery]));
  const present = new Set(offer.slices.map(({ name }) => name));
  const gone = Array.from(standing.values()).filter(({ name }) => !present.has(name));
  const renamed: { from: string; to: string }[] = [];
  const notices: string[] = [];
  const slices: Slice[] = [];
  const firstWithDigest = new Map(files.toReversed().map((file) => [file.digest, file.name]));

  for (const file of files.filter((candidate) => !holds(standing.get(candidate.name), candidate))) {
    const isNew = standing.get(file.name)?.receipt.digest !== file.digest;
    const former = isNew ? gone.find(({ receipt }) => receipt.digest === file.digest) : undefined;
    if (former) {
      gone.splice(gone.indexOf(former), 1);
      renamed.push({ from: former.name, to: file.name });
      notices.push(`${former.name} was renamed to ${file.name}`);
    }
    if (holds(former, file) && !rowsHoldName) continue;
    slices.push(file);
    const first = firstWithDigest.get(file.digest);
    const twin = first === file.name ? files.findLast(({ digest }) => digest === file.digest)?.name : first;
    if (isNew && twin !== file.name && !slices.some(({ name }) => name === twin)) {
      notices.push(`${file.name} has the same content as ${twin}; both count as parts`);
    }
  }
  const withdrawn = gone.map(({ name }) => name).filter((name) => !offer.covers?.(name));
  notices.push(...withdrawn.map((name) => `${name} no longer matches the contract's path, so it is withdrawn`));
  const needed = slices.length + renamed.length + withdrawn.length > 0;
  return { intents: needed ? [{ scope: 'parts', slices, renamed, withdrawn }] : [], notices };
}

function chooseSnapshots({ loads, offer }: Situation, files: Slice[], isCurrent: (file: Slice) => boolean): Choice {
  const landed = remembered(loads)
    .flatMap(({ manifest }) => deliveriesOf(manifest))
    .filter(({ name, receipt }) => receipt.digest && offer.covers?.(name));
  const latest = new Map(landed.map((delivery) => [delivery.name, delivery]));
  const newest = [...latest.keys()].sort(naturalOrder).at(-1) ?? '';
  const choice: Choice = { intents: [], notices: [] };
  for (const file of files) {
    if (naturalOrder(file.name, newest) >= 0) {
      if (!isCurrent(file)) choice.intents.push({ scope: 'complete', slices: [file] });
    } else if (latest.get(file.name)?.receipt.digest !== file.digest) {
      choice.intents.push({ scope: 'late', slices: [file] });
      choice.notices.push(`${file.name} is older than ${newest}, so it is landed but does not become current`);
    }
  }
  return choice;
}

/** Deliveries that `das landing forget` took out. The same content must not come back by itself the next night. */
function withdrawnByUser(loads: readonly Load[]): Delivery[] {
  const keptOut = new Map<string, Delivery>();
  for (const load of loads.filter(isLanded)) {
    const { manifest } = load;
    const forgotten = stateOf(load) === 'forgotten';
    for (const delivery of deliveriesOf(manifest)) {
      if (lastVerdict(load, 'forgotten')?.keepOut) keptOut.set(delivery.name, delivery);
      else if (!forgotten) keptOut.delete(delivery.name);
    }
    if (forgotten || !manifest.byUser) continue;
    for (const delivery of standingFiles(loads, load.id - 1)) {
      if (manifest.withdrawn?.includes(delivery.name)) keptOut.set(delivery.name, delivery);
    }
  }
  return [...keptOut.values()];
}
