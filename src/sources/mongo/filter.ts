import { BSON, type Document } from 'mongodb';

/** Undefined if `das.filter` is no query. */
export function parseFilter(filter: string): Document | undefined {
  try {
    // Not relaxed, which would round a long integer.
    const query = BSON.EJSON.parse(withLongs(filter), { relaxed: false });
    return Object.getPrototypeOf(query) === Object.prototype ? query : undefined;
  } catch {
    return undefined;
  }
}

const withLongs = (json: string) =>
  json.replace(/"(?:[^"\\]|\\.)*"|[-\d.eE+]+/g, (token) =>
    /^-?\d{16,19}$/.test(token) ? `{"$numberLong":"${token}"}` : token,
  );

/** Whether a query can name the field. */
export const isPlainName = (field: string) => !/^\$|\./.test(field);
