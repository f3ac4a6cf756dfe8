import type { CollectionInfo } from 'mongodb';
import type { Contract } from '../../model/contract.ts';
import { cursorRequest } from '../../model/cursor-request.ts';
import { didYouMean, naturalOrder } from '../../model/names.ts';
import { failure } from '../../model/problem.ts';
import type { Source, SourceAdapter, SourceContext } from '../../model/source.ts';
import { throttle } from '../records/throttle.ts';
import { check } from './check.ts';
import { connection } from './connection.ts';
import { describe } from './describe.ts';
import { plan } from './plan.ts';
import { hasIdIndex, sliceCount } from './read.ts';

export const adapter: SourceAdapter = { open, check };

const nameOf = ({ specRef, physicalName }: Contract) => specRef.collection ?? physicalName;

const isLike = (contract: Contract, { name }: CollectionInfo) => name.toLowerCase() === nameOf(contract).toLowerCase();

/** The exact spelling is preferred to another case. */
function find(contract: Contract, all: CollectionInfo[]): CollectionInfo | undefined {
  const alike = all.filter((info) => isLike(contract, info));
  return alike.length === 1 ? alike[0] : alike.find(({ name }) => name === nameOf(contract));
}

function open(context: SourceContext): Source {
  const server = { ...connection(context), pace: throttle(context) };
  const { database, guarded, origin, close } = server;
  const collections = async (only: { name?: string } = {}) => {
    const all = await database.listCollections(only, { nameOnly: false }).toArray();
    return all.filter(({ name }) => !name.startsWith('system.')).sort((a, b) => naturalOrder(a.name, b.name));
  };
  const requireCollection = async (contract: Contract) => {
    const [exact] = await collections({ name: nameOf(contract) });
    if (exact) return exact;
    const all = await collections();
    const found = find(contract, all);
    if (found) return found;
    throw failure('sourceFailed', `the database has no collection ${nameOf(contract)}`, {
      place: contract.file,
      help: didYouMean(
        nameOf(contract),
        all.map(({ name }) => name),
      ),
    });
  };
  return {
    origin,
    close,
    asks: (contract) => ({
      collection: nameOf(contract),
      filter: contract.filter,
      cursor: cursorRequest(contract),
    }),
    reach: () => guarded(collections),
    async discover() {
      const all = await guarded(collections);
      return all.map((info) => ({
        name: info.name,
        // The first test spares searching all collections for each of them.
        isReadBy: (contract) => isLike(contract, info) && find(contract, all) === info,
        describe: ({ brief = false } = {}) =>
          guarded(() => describe(database.collection(info.name), info.type !== 'collection', brief)),
      }));
    },
    estimate: ({ contract, watermark, unfinished }) =>
      guarded(async () => {
        const info = await requireCollection(contract);
        const rows = hasIdIndex(info) ? await database.collection(info.name).estimatedDocumentCount() : undefined;
        const ranges = sliceCount(rows ?? 0, contract);
        const withChanges = contract.deletes === 'track' ? ranges + 1 : 1;
        return { rows, slices: unfinished?.length ?? (watermark === undefined ? ranges : withChanges) };
      }),
    plan: (request) => guarded(async () => plan(server, context, await requireCollection(request.contract), request)),
  };
}
