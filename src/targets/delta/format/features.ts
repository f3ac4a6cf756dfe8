import { failure } from '../../../model/problem.ts';
import { fileName, type Metadata, type Protocol, type Snapshot } from './actions.ts';
import type { Site } from './site.ts';

const NTZ = 'timestampNtz';
const FOLLOWED = [NTZ, 'vacuumProtocolCheck', 'appendOnly', 'changeDataFeed'];

const inSchema = (key: RegExp) => (metaData: Metadata) => key.test(metaData.schemaString);

/** These ask nothing of das until the table makes use of them. */
const IN_USE: Record<string, (metaData: Metadata) => boolean> = {
  invariants: inSchema(/"delta\.invariants"\s*:/),
  generatedColumns: inSchema(/"delta\.generationExpression"\s*:/),
  identityColumns: inSchema(/"delta\.identity\.\w+"\s*:/),
  checkConstraints: ({ configuration }) => Object.keys(configuration).some((key) => /^delta\.constraints\./i.test(key)),
  columnMapping: ({ configuration }) => (configuration['delta.columnMapping.mode'] ?? 'none') !== 'none',
};

/** What each writer version below 7 adds to the one before it. */
const LEGACY = [
  [],
  [],
  ['appendOnly', 'invariants'],
  ['checkConstraints'],
  ['changeDataFeed', 'generatedColumns'],
  ['columnMapping'],
  ['identityColumns'],
];

function featuresOf({ minReaderVersion, minWriterVersion, readerFeatures, writerFeatures }: Protocol) {
  return {
    reader: minReaderVersion === 2 ? ['columnMapping'] : (readerFeatures ?? []),
    writer: minWriterVersion < 7 ? LEGACY.slice(0, minWriterVersion + 1).flat() : (writerFeatures ?? []),
  };
}

export function unsupported({ store, folder }: Site, features: string[]) {
  return failure('unsupported', `the Delta table uses ${features.join(', ')}, which das does not support`, {
    place: store.place(folder),
    help: "drop that with the engine that set it; or move the table's folder away and run `das rebuild`",
  });
}

function refuse(site: Site, metaData: Metadata, features: string[], others: (string | false)[]): void {
  const refused = features.filter((name) => !FOLLOWED.includes(name) && (IN_USE[name]?.(metaData) ?? true));
  const all = [...refused, ...others].filter((name) => name !== false);
  if (all.length > 0) throw unsupported(site, all);
}

export function refuseUnreadable(site: Site, { protocol, metaData, files }: Snapshot): void {
  refuse(site, metaData, featuresOf(protocol).reader, [
    protocol.minReaderVersion > 3 && `reader version ${protocol.minReaderVersion}`,
    metaData.partitionColumns.length > 0 && 'partitionColumns',
    [...files.values()].some((add) => /^[a-z][\w+.-]*:|^\/|(^|[/\\])\.\.[/\\]/i.test(fileName(add))) &&
      'files outside its folder',
  ]);
}

export function refuseUnwritable(site: Site, { protocol, metaData }: Snapshot, removes: boolean): void {
  refuse(site, metaData, featuresOf(protocol).writer, [
    protocol.minWriterVersion > 7 && `writer version ${protocol.minWriterVersion}`,
    removes && metaData.configuration['delta.appendOnly']?.toLowerCase() === 'true' && 'appendOnly',
  ]);
}

/** The lowest protocol that holds a schema, and never a lower one than the table has. */
export function protocolFor(schemaString: string, current?: Protocol): Protocol {
  const protocol = current ?? { minReaderVersion: 1, minWriterVersion: 2 };
  const { reader, writer } = featuresOf(protocol);
  if (!/"(type|elementType)":"timestamp_ntz"/.test(schemaString) || reader.includes(NTZ)) return protocol;
  const writerFeatures = [...(current ? writer : []), NTZ];
  return { minReaderVersion: 3, minWriterVersion: 7, readerFeatures: [...reader, NTZ], writerFeatures };
}
