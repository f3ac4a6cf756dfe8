import type { StoreAdapter } from '../../model/store.ts';
import { type Bucket, Refusal, type Write } from '../bucket.ts';
import { bucketStore } from '../bucket-store.ts';
import type { Answer } from '../connections.ts';
import { pageOf, refuse, textAt, xmlOf } from './answers.ts';
import { s3Client } from './client.ts';

const MARK = 'x-amz-meta-das-write';

export const adapter: StoreAdapter = {
  open(context) {
    const client = s3Client(context);
    return bucketStore(s3Bucket(client), context, client.redact);
  },
};

const condition = ({ onlyNew }: Write): Record<string, string> => (onlyNew ? { 'if-none-match': '*' } : {});

async function headersOf(answer: Answer): Promise<Answer['headers']> {
  if (answer.statusCode >= 300) await refuse(answer);
  await answer.body.dump();
  return answer.headers;
}

const unless = (isExpected: (refusal: Refusal) => boolean) => (error: unknown) =>
  error instanceof Refusal && isExpected(error) ? undefined : Promise.reject(error);
/** A missing bucket also gives 404, and must not pass for an empty one. */
const unlessMissing = unless(({ reason }) => reason === 'NoSuchKey');
const unlessTaken = unless(({ status }) => status === 412);

function s3Bucket({ call, close }: ReturnType<typeof s3Client>): Bucket {
  return {
    close,
    async get(key, signal, range) {
      const answer = await call('GET', key, signal, {
        headers: range && { range: `bytes=${range[0]}-${range[1] - 1}` },
      });
      return answer.statusCode === (range ? 206 : 200) ? answer.body : refuse(answer).catch(unlessMissing);
    },
    async markOf(key, signal) {
      const headers = await headersOf(await call('HEAD', key, signal)).catch(unless(({ status }) => status === 404));
      return headers && String(headers[MARK] ?? '');
    },
    async put(key, body, write, signal) {
      const answer = await call('PUT', key, signal, { body, headers: { [MARK]: write.mark, ...condition(write) } });
      return (await headersOf(answer).catch(unlessTaken)) !== undefined;
    },
    async upload(key, write, signal) {
      const begun = await call('POST', key, signal, { query: { uploads: '' }, headers: { [MARK]: write.mark } });
      const uploadId = textAt(await xmlOf(begun, 'InitiateMultipartUploadResult'), 'UploadId');
      const parts: string[] = [];
      return {
        async send(index, body, signal) {
          const partNumber = String(index + 1);
          const { etag } = await headersOf(await call('PUT', key, signal, { query: { partNumber, uploadId }, body }));
          parts[index] = `<Part><PartNumber>${partNumber}</PartNumber><ETag>${etag}</ETag></Part>`;
        },
        async finish(signal) {
          const body = Buffer.from(`<CompleteMultipartUpload>${parts.join('')}</CompleteMultipartUpload>`);
          const answer = await call('POST', key, signal, { query: { uploadId }, headers: condition(write), body });
          return (await xmlOf(answer, 'CompleteMultipartUploadResult').catch(unlessTaken)) !== undefined;
        },
        cancel: async (signal) => headersOf(await call('DELETE', key, signal, { query: { uploadId } })),
      };
    },
    async page({ prefix, after, shallow, token }, signal) {
      const query = {
        'list-type': '2',
        'encoding-type': 'url',
        prefix,
        delimiter: shallow ? '/' : undefined,
        'start-after': after?.startsWith(prefix) ? after : undefined,
        'continuation-token': token,
      };
      return pageOf(await xmlOf(await call('GET', '', signal, { query }), 'ListBucketResult'));
    },
    remove: async (key, signal) => void (await headersOf(await call('DELETE', key, signal)).catch(unlessMissing)),
  };
}
