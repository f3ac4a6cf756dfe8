import type { Collection, Document } from 'mongodb';
import { cursorCandidates } from '../../model/cursor-candidates.ts';
import { grouped } from '../../model/names.ts';
import { failure } from '../../model/problem.ts';
import type { ResourceFacts } from '../../model/source.ts';
import { NestedSecrets } from '../profile/nested-secrets.ts';
import { MAX_FIELDS } from '../records/record-fields.ts';
import { ValueProfile } from './value-profile.ts';

/** It misses a field that one document in a thousand has about once in 20,000 times. */
const SAMPLE_SIZE = 10_000;
const CHECKED_IDS = 1_000_000;
export const TYPED = { promoteValues: false, bsonRegExp: true, enableUtf8Validation: false };

export async function describe(collection: Collection, isView: boolean, brief: boolean): Promise<ResourceFacts> {
  const secrets = new NestedSecrets();
  const documents = new ValueProfile();
  const ids = documents.member('_id');
  const observe = (document: Document) => {
    documents.observe(document);
    for (const [name, value] of Object.entries(document)) secrets.observe(name, value);
    if (documents.members.size > MAX_FIELDS)
      throw failure('unreadable', `its documents have more than the limit of ${grouped(MAX_FIELDS)} different fields`);
  };
  const sample = [{ $sample: { size: brief ? 100 : SAMPLE_SIZE } }];
  for await (const document of collection.aggregate(sample, { ...TYPED, allowDiskUse: true })) observe(document);
  // Types sort apart, so the first and the last _id show a stray one that no sample would.
  for (const order of isView ? [] : ([1, -1] as const)) {
    const end = await collection.findOne({}, { ...TYPED, sort: { _id: order } });
    if (end) observe(end);
  }
  const allHaveId = documents.count > 0 && ids.count === documents.count;
  const hasKey = !isView || (allHaveId && (brief || (await idIdentifies(collection))));
  if (isView && ids.count === 0) documents.members.delete('_id');

  const facts = documents.fields();
  return {
    kind: isView ? 'view' : 'table',
    specRef: { collection: collection.collectionName },
    fields: facts,
    key: hasKey ? ['_id'] : [],
    rows: isView ? undefined : await collection.estimatedDocumentCount(),
    references: [],
    cursorCandidates: cursorCandidates(facts),
    nestedSecrets: secrets.paths,
  };
}

/** In a view that unwinds, documents share an _id, and in one of totals it is null. */
async function idIdentifies(view: Collection): Promise<boolean> {
  const flaws = [
    { $limit: CHECKED_IDS },
    { $group: { _id: '$_id', copies: { $sum: 1 } } },
    { $match: { $or: [{ _id: null }, { copies: { $gt: 1 } }] } },
    { $limit: 1 },
  ];
  return (await view.aggregate(flaws, { allowDiskUse: true }).toArray()).length === 0;
}
