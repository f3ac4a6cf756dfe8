import type { BlobItem, ContainerClient } from '@azure/storage-blob';
import { optionalDriver } from '../../model/driver.ts';
import type { StoreAdapter, StoredObject } from '../../model/store.ts';
import { type Bucket, md5, Refusal, type Write } from '../bucket.ts';
import { bucketStore } from '../bucket-store.ts';
import { connections } from '../connections.ts';
import { containerOf } from './container.ts';

export const adapter: StoreAdapter = {
  async open(context) {
    const load = async () => ({ default: await import('@azure/storage-blob') });
    const sdk = await optionalDriver('@azure/storage-blob@12', load, context.role);
    const secrets = new Set<string>();
    const redact = context.redactor(secrets);
    const http = connections(context, redact);
    return bucketStore(
      { ...azureBucket(containerOf(sdk, context, http, secrets)), close: http.close },
      context,
      redact,
    );
  },
};

/** Gives undefined for the expected refusals, and throws the others as ours. */
async function answered<Result>(request: Promise<Result>, expected?: RegExp): Promise<Result | undefined> {
  try {
    return await request;
  } catch (error) {
    const { statusCode, code, details, message } = error as Error & {
      statusCode?: number;
      code?: string;
      details?: { errorCode?: string };
    };
    if (statusCode === undefined || statusCode < 300) throw error;
    const reason = code ?? details?.errorCode ?? '';
    if (expected?.test(reason)) return undefined;
    throw new Refusal(statusCode, reason, message);
  }
}

const MISSING = /^BlobNotFound$/;
const TAKEN = /^(BlobAlreadyExists|ConditionNotMet)$/;

const optionsOf = ({ mark, onlyNew }: Write, abortSignal: AbortSignal) => ({
  metadata: { daswrite: mark },
  conditions: onlyNew ? { ifNoneMatch: '*' } : {},
  abortSignal,
});

/** With a hierarchical namespace, a folder is listed as an empty blob. */
const isFolder = ({ metadata = {} }: BlobItem) => Object.keys(metadata).some((name) => /^hdi_isfolder$/i.test(name));

const objectOf = ({ name, properties }: BlobItem): StoredObject => ({
  key: name,
  bytes: properties.contentLength ?? 0,
  modified: properties.lastModified.getTime(),
  version: properties.etag,
});

function azureBucket(container: ContainerClient): Omit<Bucket, 'close'> {
  const blob = (key: string) => container.getBlockBlobClient(key);
  return {
    async get(key, abortSignal, range) {
      const [offset, count] = range ? [range[0], range[1] - range[0]] : [];
      const found = await answered(blob(key).download(offset, count, { abortSignal }), MISSING);
      return found?.readableStreamBody as AsyncIterable<Uint8Array> | undefined;
    },
    async markOf(key, abortSignal) {
      const found = await answered(blob(key).getProperties({ abortSignal }), MISSING);
      return found && (found.metadata?.daswrite ?? '');
    },
    async put(key, bytes, write, signal) {
      const options = { ...optionsOf(write, signal), blobHTTPHeaders: { blobContentMD5: md5(bytes) } };
      return (await answered(blob(key).upload(bytes, bytes.length, options), TAKEN)) !== undefined;
    },
    async upload(key, write) {
      const blocks: string[] = [];
      return {
        async send(index, bytes, abortSignal) {
          // Rivals stage their blocks under one key, so the names must differ.
          const id = btoa(write.mark + String(index).padStart(6, '0'));
          blocks[index] = id;
          const options = { abortSignal, transactionalContentMD5: md5(bytes) };
          await answered(blob(key).stageBlock(id, bytes, bytes.length, options));
        },
        finish: async (signal) =>
          (await answered(blob(key).commitBlockList(blocks, optionsOf(write, signal)), TAKEN)) !== undefined,
      };
    },
    async page({ prefix, shallow, token }, abortSignal) {
      const options = { prefix, abortSignal, includeMetadata: true };
      const listing = shallow ? container.listBlobsByHierarchy('/', options) : container.listBlobsFlat(options);
      const page = await answered<IteratorResult<Page, Page>>(listing.byPage({ continuationToken: token }).next());
      const blobs = page?.value.segment.blobItems ?? [];
      const folders = page?.value.segment.blobPrefixes?.map(({ name }) => name) ?? [];
      return {
        folders,
        objects: blobs.filter((item) => !isFolder(item)).map(objectOf),
        next: page?.value.continuationToken,
      };
    },
    remove: async (key, abortSignal) =>
      void (await answered(blob(key).delete({ abortSignal, deleteSnapshots: 'include' }), MISSING)),
  };
}

interface Page {
  segment: { blobItems: BlobItem[]; blobPrefixes?: { name: string }[] };
  continuationToken?: string;
}
