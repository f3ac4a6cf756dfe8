import type { Entity } from './metadata/entity-set.ts';
import type { Definition } from './metadata/schemas.ts';

/** Where a product's services differ from what their `$metadata` says. */
export interface Vendor {
  /** For whoever bootstraps it. */
  notice?: string;
  /** For every read, unless `_source.yml` sets them. */
  params?: Record<string, string>;
  /** It counts no further. */
  countsUpTo?: number;
  /** An `Edm.DateTimeOffset` is the company's own date or time, sent with `Z` or with no offset at all. */
  stampsAreLocal?: boolean;
  /** A property that is marked `sap:display-format="Date"` may still have a time. */
  datesHaveTimes?: boolean;
  /** An entity comes with only some of its properties, unless `$select` names others. */
  sendsSomeFields?: boolean;
}

const BY_NAMESPACE: [RegExp, Vendor][] = [
  [/^SAPB1\./, { stampsAreLocal: true }],
  [/^SFOData\./, { datesHaveTimes: true }],
  [
    /^Microsoft\.Dynamics\.DataEntities\./,
    {
      params: { 'cross-company': 'true' },
      notice: 'das reads every company of Dynamics F&O; for one, set das.filter on dataAreaId',
    },
  ],
  [
    /^(Microsoft\.)?NAV\./,
    {
      notice:
        'Business Central wants a company: unless the endpoint ends in one, set params: { company: <its id> } in _source.yml. It gives document lines only through their document: use expand in das.spec_ref',
    },
  ],
  [/^Microsoft\.Dynamics\.CRM\./, { countsUpTo: 5000 }],
  [/^microsoft\.graph\./, { sendsSomeFields: true }],
];

export function vendorOf({ fullName }: Definition): Vendor {
  return BY_NAMESPACE.find(([namespace]) => namespace.test(fullName))?.[1] ?? {};
}

/** Whether each field must be asked for by name. That would leave out the fields of derived types, which come unasked. */
export function hidesFields({ type, derived }: Entity): boolean {
  return vendorOf(type).sendsSomeFields === true && derived.length === 0;
}
