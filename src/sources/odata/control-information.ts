import type { Contract } from '../../model/contract.ts';
import { matchFields } from '../../model/fields.ts';
import { columnsRead } from '../../model/nested.ts';
import { failure } from '../../model/problem.ts';
import type { Fates } from '../../model/source.ts';
import { JsonScanner, OPEN_LIST, OPEN_OBJECT } from '../records/json-scanner.ts';
import type { RecordOptions } from '../records/record-writer.ts';
import type { Version } from './metadata/schemas.ts';

export const TYPE_FIELD = '@odata.type';
/** No property's name can be like this, so at the top of an entity it is the protocol's, or an annotation. */
const NO_PROPERTY = /@|^(#|odata\.|__metadata$)/;
/** Inside a value, an untyped object may have any names. A type stays, as it tells derived types apart. */
const NESTED_CONTROL =
  /(^|@)odata\.(?!type$)|@(etag|count|(edit|read|navigation|association)Link|media[A-Z]\w+)$|^#\w+\.|^__(metadata|count)$/;
const MAY_HOLD_CONTROL = /@|"(odata\.|__|#|results")/;
const DEFERRED = '{"__deferred":';

/**
 * How a record writer treats control information. At the top of an entity it lands, and is no field. Inside a value it
 * is taken out, as a new ETag would make a new version.
 */
export function controlOptions(contract: Contract, fates: Fates, version: Version): RecordOptions {
  const links = new Set<string>();
  const isRead = (name: string) => matchFields(columnsRead(contract), [name], false).flat().length > 0;
  // An entity's address holds its key, which may be masked or excluded.
  const mustGo = (name = '') => fates.hidesSome && NO_PROPERTY.test(name) && !isRead(name);
  const guarded: Fates = (fields, typedByPeople, inRecord = fields) =>
    fates(
      fields,
      typedByPeople,
      inRecord.filter((name) => !mustGo(name)),
    ).map((fate, index) => (mustGo(fields[index]) ? 'drop' : fate));
  return {
    encoding: 'odata',
    fates: Object.assign(guarded, { hidesSome: fates.hidesSome }),
    isField: (name) => isRead(name) || !(NO_PROPERTY.test(name) || links.has(name)),
    tidy(json, field) {
      if (field === '__metadata') return json;
      if (!json.startsWith(DEFERRED)) return MAY_HOLD_CONTROL.test(json) ? withoutControl(json, version) : json;
      if (!links.has(field) && isRead(field)) {
        throw failure('badContract', `${contract.id}: the service sends only a link for ${field}`, {
          place: contract.file,
          help: `add expand: ${field} to das.spec_ref`,
        });
      }
      links.add(field);
      return fates.hidesSome ? 'null' : json;
    },
  };
}

/** Also makes an array of v2's `{ "results": [] }`. The JSON has no spaces. */
function withoutControl(json: string, version: Version): string {
  const bytes = Buffer.from(json);
  const scanner = new JsonScanner(bytes);
  /** Gives the value's end, and its new text. */
  const rewrite = (start: number): [number, string] => {
    const kept: string[] = [];
    if (bytes[start] === OPEN_LIST) {
      const end = scanner.items(start, (at) => {
        const [itemEnd, text] = rewrite(at);
        kept.push(text);
        return itemEnd;
      });
      return [end, `[${kept}]`];
    }
    if (bytes[start] === OPEN_OBJECT) {
      const end = scanner.members(start, (name, at) => {
        const [memberEnd, text] = rewrite(at);
        if (!NESTED_CONTROL.test(name) && !text.startsWith(DEFERRED)) kept.push(`${JSON.stringify(name)}:${text}`);
        return memberEnd;
      });
      const [only = '', another] = kept;
      const isWrappedList = version < 4 && another === undefined && only.startsWith('"results":[');
      return [end, isWrappedList ? only.slice('"results":'.length) : `{${kept}}`];
    }
    const end = scanner.value(start);
    return [end, bytes.toString('utf8', start, end)];
  };
  return rewrite(0)[1];
}
