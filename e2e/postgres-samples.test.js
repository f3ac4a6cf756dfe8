import { beforeAll, expect, test } from 'vitest';
import { runCli, scratchFolder } from '../test/support/project.js';
import { compareWithSource, contractsOf, dasProperty } from './support/compare.js';
import { corpusFile, NO_CORPUS, odcsErrors } from './support/corpus.js';
import { usePostgres } from './support/shop.js';

// Sakila's views join titles in no set order, so a vacuum between two reads would change their text.
const server = usePostgres({ settings: { autovacuum: 'off' } });

beforeAll(async () => {
  if (NO_CORPUS) return;
  server.runScript('postgres', corpusFile('sql/Chinook_PostgreSql.sql'));
  await server.createDatabase('sakila');
  server.runScript('sakila', corpusFile('sql/postgres-sakila-schema.sql'));
  server.runScript('sakila', corpusFile('sql/postgres-sakila-insert-data-using-copy.sql'));
  await server.query('sakila', 'ANALYZE');
});

const ZONES = ['Asia/Kolkata', 'America/New_York'];
const SAMPLES = [
  { database: 'chinook', tables: 11, rows: 15_607, excluded: [] },
  { database: 'sakila', tables: 28, rows: 49_086, excluded: ['password'] },
];

test.for(SAMPLES.flatMap((sample) => ZONES.map((zone) => ({ ...sample, zone }))))(
  '$database arrives value for value under TZ=$zone',
  async ({ database, tables, rows, excluded, zone }, { skip }) => {
    skip(Boolean(NO_CORPUS), NO_CORPUS);
    const root = scratchFolder();
    const das = async (command, TZ = zone) => {
      const result = await runCli(root, command.split(' '), { TZ, PGUSER: 'postgres' });
      expect(result.code, result.stderr).toBe(0);
      return result.stdout;
    };
    await das('init');
    await das(`source add shop --url postgres://127.0.0.1:${server.port}/${database}`);
    await das('contract bootstrap shop');
    await das('ingest shop');

    const contracts = contractsOf(root);
    const relations = await server.query(
      database,
      `SELECT table_name AS name, count(*)::int AS columns FROM information_schema.columns WHERE table_schema = 'public' GROUP BY 1`,
    );
    const covered = contracts.map((contract) => [
      contract.name,
      contract.schema[0].properties.length + (dasProperty(contract, 'exclude')?.length ?? 0),
    ]);
    expect(Object.fromEntries(covered)).toEqual(
      Object.fromEntries(relations.map(({ name, columns }) => [name, columns])),
    );
    expect(contracts.flatMap((contract) => dasProperty(contract, 'exclude') ?? [])).toEqual(excluded);
    expect(odcsErrors(contracts)).toEqual([]);
    expect(await compareWithSource(root, server, database)).toEqual({ tables, rows, differences: [] });

    await das(
      'ingest shop',
      ZONES.find((other) => other !== zone),
    );
    const versions = contracts.map(({ schema: [{ name }] }) => `(SELECT count(*) FROM das_shop.${name})`).join(' + ');
    const { stdout } = await runCli(root, ['sql', '--json', `SELECT ${versions} AS versions`]);
    expect(Number(JSON.parse(stdout)[0].versions)).toBe(rows);
  },
);
