import type { Table } from '../../../generators/generator.ts';
import type { Encoding, LoadHistory, Manifest, Receipt } from '../../model/load.ts';
import { columnsRead } from '../../model/nested.ts';
import { kindOf } from '../../sources/files/formats.ts';

// Promote writes its SQL for one load. A script is that of a load with these facts, which then become variables.
const [ID, LAST_POSITION] = [987_654_321_012_301, 987_654_321_012_302];
export const EXTRACTED_AT = '9876-05-04T03:02:01.000Z';

/** Stands for a variable until the script's text is final. */
export const variable = (name: string) => `<das ${ID} ${name}>`;

const VARIABLES: Record<string, string> = {
  [ID]: 'load_id',
  [LAST_POSITION]: 'last_position',
  [EXTRACTED_AT]: 'extracted_at',
};
const SAMPLED = new RegExp(`<das ${ID} (\\w+)>|${2 * LAST_POSITION}|${Object.keys(VARIABLES).join('|')}`, 'g');

export const withVariables = (sql: string) =>
  sql.replace(SAMPLED, (found, name = VARIABLES[found]) => (name ? `\${${name}}` : `2 * \${last_position}`));

const ENCODINGS: Record<string, Encoding> = {
  ...{ sql: 'sql', odata: 'odata', openapi: 'json', mongo: 'bson' },
  ...{ XML: 'xml', JSON: 'json', QVD: 'sql', Parquet: 'sql' },
};

/** A complete load of one slice, which has every field under the contract's name for it. */
export function sampleLoad({ contract, sourceType = 'filesystem' }: Table): {
  manifest: Manifest;
  history: LoadHistory;
} {
  const isFile = sourceType === 'filesystem';
  const kind = isFile ? (kindOf(contract.specRef.path ?? contract.physicalName)?.name ?? 'CSV') : sourceType;
  const encoding = ENCODINGS[kind] ?? 'text';
  const fields = [...new Set(columnsRead(contract).map((column) => column.fields[0]))];
  const isJson = ['json', 'odata', 'bson'].includes(encoding);
  const receipt: Receipt = {
    ...{ name: variable('slice'), digest: isFile ? '' : undefined, fields, encoding, positions: 'row' },
    ...(isJson && { exact: fields, nested: fields, paged: !isFile }),
    ...(kind === 'Excel' && { typedCells: true, shown: true }),
    // So many that promote does not try its quicker SQL for a few rows first.
    parts: [{ key: '', sha256: '', bytes: 0, rows: LAST_POSITION }],
    ...{ rows: 1, lastPosition: LAST_POSITION, lineBound: 0 },
  };
  const manifest: Manifest = {
    ...{ id: ID, uid: '', extractedAt: EXTRACTED_AT, origin: '', request: '' },
    ...{ scope: 'complete', complete: true, slices: [receipt] },
  };
  const history: LoadHistory = {
    loads: [{ id: ID, manifest, verdicts: [] }],
    rule: async () => undefined,
    withParts: (_, work) => work(),
    localPath: () => 'part',
    place: () => 'part',
    isIntact: async () => true,
  };
  return { manifest, history };
}
