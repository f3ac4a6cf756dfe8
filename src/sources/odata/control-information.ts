import type { Contract } from '../../model/contract.ts';
import { matchFields } from '../../model/fields.ts';
import { columnsRead } from '../../model/nested.ts';
import { failure } from '../../model/problem.ts';
import type { Fates } from '../../model/source.ts';
import type { RecordOptions } from '../records/record-writer.ts';
import type { Version } from './metadata/schemas.ts';
import { DEFERRED, withoutControl } from './nested-control.ts';

export const TYPE_FIELD = '@odata.type';
/** No property's name can be like this, so at the top of an entity it is the protocol's, or an annotation. */
const NO_PROPERTY = /@|^(#|odata\.|__metadata$)/;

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
      if (!json.startsWith(DEFERRED)) return withoutControl(json, version);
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
