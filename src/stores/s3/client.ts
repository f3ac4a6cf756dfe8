import { AwsV4Signer } from 'aws4fetch';
import { failure } from '../../model/problem.ts';
import type { StoreContext } from '../../model/store.ts';
import { given, md5, splitBucketUrl } from '../bucket.ts';
import { connections, serverUrl } from '../connections.ts';
import { awsDomain, identity } from './identity.ts';

interface Call {
  query?: Record<string, string | undefined>;
  headers?: Record<string, string>;
  body?: Uint8Array;
}

const encoded = (text: string) =>
  encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);

/** Where the bucket answers. A name with a dot would not match Amazon's certificate as part of a host. */
export function bucketAddress(context: StoreContext): { base: string; region: string } {
  const { credentials, environment } = context;
  const { bucket } = splitBucketUrl(context);
  const region =
    given(credentials, 'region_name') ?? given(environment, 'AWS_REGION', 'AWS_DEFAULT_REGION') ?? 'us-east-1';
  if (!/^[\w-]+$/.test(region))
    throw failure('badSetting', `the region of ${context.role} is not a name like eu-north-1`);
  const own = given(credentials, 'endpoint_url') ?? given(environment, 'AWS_ENDPOINT_URL_S3', 'AWS_ENDPOINT_URL');
  const { protocol, host, pathname } = serverUrl(own ?? `https://s3.${awsDomain(region)}`, 'the S3 endpoint');
  const style = given(credentials, 's3_url_style') ?? 'auto';
  const isInHost = style === 'virtual' || (style === 'auto' && !own && /^[a-z\d-]+$/.test(bucket));
  const folder = pathname.replace(/\/$/, '');
  return { region, base: `${protocol}//${isInHost ? `${bucket}.${host}${folder}` : `${host}${folder}/${bucket}`}` };
}

/** Signed requests to one bucket. */
export function s3Client(context: StoreContext) {
  const { base, region } = bucketAddress(context);
  const secrets = new Set<string>();
  const redact = context.redactor(secrets);
  const http = connections(context, redact, given(context.environment, 'AWS_CA_BUNDLE'));
  const keys = identity(context, http, region, secrets);
  const cache = new Map<string, ArrayBuffer>();

  const call = async (method: string, key: string, signal: AbortSignal, { query = {}, headers, body }: Call = {}) => {
    const pairs = Object.entries(query).flatMap(([name, value]) =>
      value === undefined ? [] : `${name}=${encoded(value)}`,
    );
    const url = new URL(`${base}/${key.split('/').map(encoded).join('/')}?${pairs.join('&')}`);
    // The digest is signed, and the server checks the body against it.
    const own = { ...headers, ...(body && { 'content-md5': md5(body).toString('base64') }) };
    const signing = { ...(await keys(signal)), method, url: url.href, headers: own, service: 's3', region, cache };
    const signed = await new AwsV4Signer(signing).sign();
    return http.send(url, { method, headers: Object.fromEntries(signed.headers), body, signal });
  };
  return { call, redact, close: http.close };
}
