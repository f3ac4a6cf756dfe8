import type { StoredObject } from '../../model/store.ts';
import { child, children, type Element, parseElements } from '../../sources/http/xml-element.ts';
import { type Page, Refusal } from '../bucket.ts';
import type { Answer } from '../connections.ts';

/** The text at a path below an element, or none. */
export function textAt(element: Element | undefined, ...path: string[]): string {
  return path.reduce(child, element)?.text ?? '';
}

/** Undefined for what is no XML, such as a proxy's error page. */
function rootOf(xml: string): Element | undefined {
  try {
    return parseElements(Buffer.from(xml.trimStart()));
  } catch {
    return undefined;
  }
}

/** The root element of a success. A request that takes long may get the status 200, and then an error all the same. */
export async function xmlOf({ statusCode, headers, body }: Answer, name: string): Promise<Element> {
  const root = rootOf(await body.text());
  if (statusCode < 300 && root?.name === name) return root;
  const fault = root?.name === 'ErrorResponse' ? child(root, 'Error') : root;
  const code = textAt(fault, 'Code');
  if (!code) throw new Refusal(statusCode, '', "the answer is not S3's", 'check the endpoint, and any proxy before it');
  const region = textAt(fault, 'Region') || headers['x-amz-bucket-region'];
  const help =
    region && /Redirect|Malformed|Region|Location/.test(code)
      ? `set AWS_REGION or region_name to ${region}`
      : undefined;
  throw new Refusal(statusCode, code, textAt(fault, 'Message'), help);
}

export const refuse = (answer: Answer) => xmlOf(answer, '') as Promise<never>;

export function pageOf(listed: Element): Page {
  const next = textAt(listed, 'IsTruncated') === 'true' ? textAt(listed, 'NextContinuationToken') : undefined;
  if (next === '')
    throw new Refusal(200, '', 'a listing is cut short, with no way on', 'the server must support ListObjectsV2');
  const isEncoded = textAt(listed, 'EncodingType') === 'url';
  const decoded = (key: string) => (isEncoded ? decodeURIComponent(key.replaceAll('+', ' ')) : key);
  const objectOf = (entry: Element): StoredObject => ({
    key: decoded(textAt(entry, 'Key')),
    bytes: Number(textAt(entry, 'Size')),
    modified: Date.parse(textAt(entry, 'LastModified')),
    version: `${textAt(entry, 'ETag')} ${textAt(entry, 'LastModified')}`,
  });
  const folders = children(listed, 'CommonPrefixes').map((entry) => decoded(textAt(entry, 'Prefix')));
  return { objects: children(listed, 'Contents').map(objectOf), folders, next };
}
