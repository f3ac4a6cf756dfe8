import { type GeneratedFile, type GeneratorOptions, NOTICE, type Table } from '../../../generators/generator.ts';
import { inLanes } from '../../model/lanes.ts';
import { tablesOf, withParts } from '../../model/nested.ts';
import { stopIfAborted } from '../../model/problem.ts';
import { Ledger } from '../../promote/ledger.ts';
import { promoteLoad } from '../../promote/promote-load.ts';
import { explained } from '../engine.ts';
import { SESSION_SETTINGS } from '../settings.ts';
import { inOnePiece } from '../sql/term.ts';
import type { Translations } from '../work-tables.ts';
import { recorder } from './recorder.ts';
import { sampleLoad, withVariables } from './sample-load.ts';

const GUIDE = `The promote of one complete load. \`das promote --engine spark\` runs these steps, fitted to each load. It also stops
at the counts that the SELECTs give, and commits to Delta. This script does neither.

  parts          a glob of the load's parts in the landing zone
  slice          the name of its file or slice
  last_position  its highest _pos
  load_id        its number
  extracted_at   its time, as in 2025-01-31T02:00:00Z
  tables         a folder that has a folder of Parquet files for each table. Never the lake: files are added to it.
  work           an empty folder`;

async function script(table: Table, translations: Translations): Promise<string> {
  const { contract, schema } = table;
  const { warehouse, statements } = recorder(contract, schema, translations);
  const { manifest, history } = sampleLoad(table);
  const resource = { warehouse, ledger: new Ledger(warehouse, contract), history, contract, schema };
  await promoteLoad(resource, manifest, manifest.id - 1, { approve: async () => true }).catch((error) =>
    Promise.reject(explained(contract.id, error)),
  );
  const names = tablesOf(contract).flatMap(({ table: name, columns }) => [
    name,
    ...columns.flatMap(withParts).map((one) => one.name),
  ]);
  const isSafe = !names.some((name) => /[;'"\\\n]|\$\{|--|\/\*/.test(name));
  const heading = `${NOTICE}\n\n${GUIDE}`.replace(/^/gm, '-- ').replace(/ +$/gm, '');
  const settings = Object.entries(SESSION_SETTINGS).map(([name, value]) => `SET ${name}=${value};`);
  return `${[heading, settings.join('\n'), ...statements.map((sql) => `${withVariables(isSafe ? sql : inOnePiece(sql))};`)].join('\n\n')}\n`;
}

/** Promote itself writes the scripts, against a warehouse that only takes notes. */
export async function generate(
  tables: Table[],
  { signal }: GeneratorOptions & { signal?: AbortSignal },
): Promise<GeneratedFile[]> {
  const files: GeneratedFile[] = [];
  // An ERP has many tables with the same columns, and the conversion of those is most of the work.
  const translations: Translations = new Map();
  // DuckDB parses one table's SQL while another's is translated.
  await inLanes(3, tables.entries(), async ([index, table]) => {
    stopIfAborted(signal);
    const { source, resource } = table.contract;
    files[index] = { path: `${source}/${resource}.sql`, text: await script(table, translations) };
  });
  return files;
}
