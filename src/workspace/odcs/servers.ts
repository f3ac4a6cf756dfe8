import {
  ANYTHING,
  each,
  type Grammar,
  has,
  listOf,
  named,
  type Rule,
  TEXT,
  texts,
  WHOLE,
  when,
  words,
} from './grammar.ts';

/** Types of server, the keys that they need, and those that they may have. */
const SERVERS: [types: string, needed: string, optional: string][] = [
  ['api', 'location', ''],
  ['athena', 'stagingDir schema', 'catalog regionName'],
  ['azure', 'location format', 'delimiter'],
  ['bigquery', 'project dataset', ''],
  ['clickhouse mysql synapse', 'host port database', ''],
  ['cloudsql postgres postgresql vertica', 'host port database schema', ''],
  ['databricks', 'catalog schema', 'host'],
  ['db2', 'host port database', 'schema'],
  ['denodo', 'host port', 'database'],
  ['dremio', 'host port', 'schema'],
  ['duckdb', 'database', 'schema'],
  ['glue', 'account database', 'location format'],
  ['hive impala informix zen', 'host database', 'port'],
  ['kafka', 'host', 'format'],
  ['kinesis', '', 'region format'],
  ['local', 'path format', ''],
  ['oracle', 'host port serviceName', ''],
  ['presto', 'host', 'catalog schema'],
  ['pubsub', 'project', ''],
  ['redshift', 'database schema', 'host region account'],
  ['s3', 'location', 'endpointUrl format delimiter'],
  ['sftp', 'location', 'format delimiter'],
  ['snowflake', 'account database schema', 'host port warehouse'],
  ['sqlserver', 'host database schema', 'port'],
  ['trino', 'host port catalog schema', ''],
  [
    'custom',
    '',
    'account catalog database dataset delimiter endpointUrl format host location path port project region regionName schema serviceName stagingDir stream warehouse',
  ],
];
const NEW_IN_3_1 = words('hive impala zen');

export function server(odcs: Grammar): Rule {
  const isRecent = odcs.isFrom('v3.1.0');
  const types = SERVERS.flatMap(([names]) => words(names)).filter((type) => isRecent || !NEW_IN_3_1.includes(type));
  const common = {
    ...odcs.id,
    ...texts('server description environment'),
    type: { enum: types },
    roles: listOf(named('role')),
    customProperties: named('customProperties'),
  };
  const ownKeys = SERVERS.map(([names, needed, optional]) => {
    const keys = texts(`${needed} ${optional}`);
    if (keys.port) keys.port = WHOLE;
    if (names === 'sftp') keys.location = { ...TEXT, pattern: '^sftp://', description: 'It starts with sftp://.' };
    // Where the published v3.0 schemas are at odds with the standard's own text, both are accepted.
    if (!isRecent && names === 'duckdb') keys.schema = { type: ['string', 'integer'] };
    if (!isRecent && names === 'custom') keys.stream = ANYTHING;
    const required = names === 'athena' && !odcs.isFrom('v3.0.2') ? 'schema' : needed;
    const rule = odcs.map({ ...each(Object.keys(common).join(' '), ANYTHING), ...keys }, required);
    return when(has('type', { enum: words(names) }), rule);
  });
  return { type: 'object', properties: common, required: ['server', 'type'], allOf: ownKeys };
}
