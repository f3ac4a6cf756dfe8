import { relative, sep } from 'node:path';
import { objections } from '../../model/objections.ts';
import { failure } from '../../model/problem.ts';
import type { Source, SourceAdapter, SourceContext } from '../../model/source.ts';
import { bucketType, type Store } from '../../model/store.ts';
import { bucketFolder, splitEndpoint } from './bucket-folder.ts';
import { diskFolder } from './disk-folder.ts';
import { type Folder, guarded } from './folder.ts';
import { locate } from './locate.ts';
import { checkPins, dialectOf } from './pins.ts';
import { planFiles } from './plan-files.ts';
import { unreadFiles } from './unread-files.ts';

export const adapter: SourceAdapter = {
  open: (context, openStore) =>
    bucketType(context.settings.endpoint) ? inBucket(context, openStore) : onDisk(context),
  check: (contract) => [...objections(contract, { kind: 'files' }), ...checkPins(contract)],
};

function onDisk(context: SourceContext): Source {
  const { name, root, settings } = context;
  if (/^[a-z][\w+.-]*:\/\//i.test(settings.endpoint))
    throw failure('unsupported', `${name}: files can be read from a folder, or from s3://, az:// or abfss://`);
  const folder = diskFolder(root, settings.endpoint);
  const origin = relative(root, folder.place).split(sep).join('/') || '.';
  return { ...reading(context, async () => folder), origin, close: async () => undefined };
}

async function inBucket(context: SourceContext, openStore: (url: string) => Promise<Store>): Promise<Source> {
  // A signature in the URL would read as a glob, and show in messages.
  if (/\?.*=/.test(context.settings.endpoint)) {
    throw failure('badSetting', `${context.name}: the URL of a bucket takes no query`, {
      help: 'put secrets, and a server of your own, under credentials',
    });
  }
  const { base, rest } = splitEndpoint(context.settings.endpoint);
  const store = await openStore(base);
  let folder: Promise<Folder> | undefined;
  const reach = () => (folder ??= bucketFolder(store, rest));
  return { ...reading(context, reach), origin: base, reach, close: store.close };
}

function reading(context: SourceContext, reach: () => Promise<Folder>): Omit<Source, 'origin' | 'close'> {
  const inFolder = <Result>(work: (folder: Folder) => Promise<Result>) => guarded(() => reach().then(work));
  return {
    asks: ({ specRef: { path, ...dialect } }) => ({ dialect: { ...dialectOf(context.settings), ...dialect } }),
    discover: (options = {}) =>
      inFolder(async (folder) => (await import('./discover.ts')).discoverFiles(context, folder, options)),
    notices: () => inFolder(async (folder) => unreadFiles(context, folder)),
    estimate: ({ contract }) =>
      inFolder(async (folder) => {
        const sizes = locate(folder, contract).names.map((name) => folder.signature(name).size);
        return { slices: sizes.length, bytes: sizes.reduce((sum, size) => sum + size, 0) };
      }),
    plan: (request) => inFolder((folder) => planFiles(context, folder, request)),
  };
}
