import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { format } from '../../src/sources/files/csv/format.ts';
import { scratchFolder } from './project.js';

/** The header, then each row's values or error. `columns` stands for a contract. */
export async function read(content, { columns = [], ...pins } = {}) {
  const path = join(scratchFolder(), 't.csv');
  writeFileSync(path, content);
  const file = {
    path,
    name: 't.csv',
    size: Buffer.byteLength(content),
    pins,
    fates: () => [],
    contextOf: () => undefined,
  };
  const rows = [];
  const { fields } = await format.read(
    { ...file, columns: columns.map((name) => ({ fields: [name] })) },
    async (batch) => {
      for (const line of Buffer.from(batch.lines).toString().trim().split('\n')) {
        const { _data, _error, _pos } = JSON.parse(line);
        rows.push(_data ?? `${_pos}: ${_error}`);
      }
    },
  );
  return [fields, ...rows.map((row) => (typeof row === 'string' ? row : fields.map((field) => row[field])))];
}

export const refusal = (content, options) =>
  read(content, options).then(
    () => 'it was read',
    (error) => error.problems[0],
  );
