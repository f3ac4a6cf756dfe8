import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CONTRACT } from './data.js';

const CONVERT = fileURLToPath(new URL('convert.js', import.meta.url));
const converted = (from, to) => execFileSync(process.execPath, [CONVERT, from, to]);

/** The first load of the orders in another format, and once at ten times the rows. */
export async function fileSuite(bench, { label, rows, specRef = {}, convert = converted }) {
  const name = `orders.${label.toLowerCase()}`;
  const customProperties = [{ property: 'das.spec_ref', value: { path: name, ...specRef } }];
  const contract = JSON.stringify({ ...JSON.parse(CONTRACT), customProperties });
  const loading = async (title, count) => {
    const path = join(bench.folder, `${count}-${name}`);
    await convert(await bench.csv(count), path);
    return () => {
      bench.newWorkspace('./data', { contract });
      bench.place(path, name);
      bench.ingest(title, { new: count });
    };
  };
  return {
    round: await loading(`${label}, first load`, bench.scaled(rows)),
    large: async () => (await loading(`${label} x10, first load`, bench.scaled(rows * 10)))(),
  };
}
