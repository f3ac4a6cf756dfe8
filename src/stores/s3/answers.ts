import { XMLParser } from 'fast-xml-parser';
import type { StoredObject } from '../../model/store.ts';
import { Refusal } from '../bucket.ts';
import type { Answer } from '../connections.ts';

const parser = new XMLParser({
  parseTagValue: false,
  htmlEntities: true,
  isArray: (name) => /^(Contents|CommonPrefixes)$/.test(name),
});

interface Fault {
  Code?: string;
  Message?: string;
  Region?: string;
}

export interface Listed {
  Contents?: { Key: string; Size: string; LastModified: string; ETag?: string }[];
  CommonPrefixes?: { Prefix: string }[];
  EncodingType?: string;
  IsTruncated?: string;
  NextContinuationToken?: string;
}

/** The root element of a success. A request that takes long may get the status 200, and then an error all the same. */
export async function xmlOf<Shape>(answer: Answer, root: string): Promise<Shape> {
  const text = await answer.body.text();
  const document = text.trimStart().startsWith('<') ? parser.parse(text) : {};
  if (answer.statusCode < 300 && root in document) return document[root];
  const { Code = '', Message, Region }: Fault = document.Error ?? document.ErrorResponse?.Error ?? {};
  const region = Region ?? answer.headers['x-amz-bucket-region'];
  const isElsewhere = region && /Redirect|Malformed|Region|Location/.test(Code);
  if (Code)
    throw new Refusal(
      answer.statusCode,
      Code,
      Message,
      isElsewhere ? `set AWS_REGION or region_name to ${region}` : undefined,
    );
  throw new Refusal(answer.statusCode, '', "the answer is not S3's", 'check the endpoint, and any proxy before it');
}

export const refuse = (answer: Answer) => xmlOf<never>(answer, '');

export function pageOf({
  Contents = [],
  CommonPrefixes = [],
  EncodingType,
  IsTruncated,
  NextContinuationToken,
}: Listed) {
  if (IsTruncated === 'true' && !NextContinuationToken)
    throw new Refusal(200, '', 'a listing is cut short, with no way on', 'the server must support ListObjectsV2');
  const decoded = (key: string) => (EncodingType === 'url' ? decodeURIComponent(key.replaceAll('+', ' ')) : key);
  const objects = Contents.map(
    ({ Key, Size, LastModified, ETag = '' }): StoredObject => ({
      key: decoded(Key),
      bytes: Number(Size),
      modified: Date.parse(LastModified),
      version: `${ETag} ${LastModified}`,
    }),
  );
  const folders = CommonPrefixes.map(({ Prefix }) => decoded(Prefix));
  return { objects, folders, next: IsTruncated === 'true' ? NextContinuationToken : undefined };
}
