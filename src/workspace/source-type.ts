import { didYouMean } from '../model/names.ts';
import type { SOURCE_TYPES } from '../model/source.ts';
import { words } from './odcs/grammar.ts';
import { splitLogin } from './secrets.ts';

export type SourceType = (typeof SOURCE_TYPES)[number];

/** SQLAlchemy adds its driver's name, as in `mssql+pyodbc://`. */
export const SCHEME = /^([a-z][\w.-]*)(?:\+\w+)?:\/\//i;

const OF_SERVICES =
  'auth headers params ca_file timeout retries requests_per_second max_response_mb rewrite max_connections';
const OF_DATABASES = 'max_connections rows_per_second';
const OF_ALL = 'type endpoint spec schedule ownership bootstrap';

/** The URL schemes that a type reads, and the keys of `_source.yml` that only some types act on. */
const TYPES: Record<SourceType, { schemes: string; keys: string }> = {
  filesystem: { schemes: 'file s3 s3a az abfs abfss', keys: 'encoding delimiter quote header_row credentials' },
  sql: { schemes: 'postgres postgresql mysql mariadb mssql sqlserver oracle hana sqlite duckdb', keys: OF_DATABASES },
  mongo: { schemes: 'mongodb', keys: OF_DATABASES },
  odata: { schemes: 'https http', keys: `${OF_SERVICES} page_size` },
  openapi: { schemes: 'https http', keys: OF_SERVICES },
};

const TYPE_BY_ADDRESS: [RegExp, SourceType][] = [
  [/(openapi|swagger)[^/]*\.(json|ya?ml)\b/i, 'openapi'],
  [/odata|\.svc\b|(\$|%24)metadata|\/b1s\/v\d|\/api\/data\/v\d/i, 'odata'],
  [/openapi|swagger|api-docs/i, 'openapi'],
];

/** A reference, a mistyped URL, `host:port`, a login or a connection string. One letter before a colon is a drive. */
const NO_PATH = /\{\{|:\/\/|^[\w+.-]{2,}:[/\d]|^[\w+]+;?\/\/|:.*@|@.*[:/]|=.*[; ]\w+=/;

const schemeOf = (url: string) => SCHEME.exec(url)?.[1]?.toLowerCase();

export function inferType(url: string): SourceType | undefined {
  const scheme = schemeOf(url);
  if (scheme === undefined) return NO_PATH.test(url) ? undefined : 'filesystem';
  if (/^https?$/.test(scheme)) return TYPE_BY_ADDRESS.find(([address]) => address.test(splitLogin(url).url))?.[1];
  return (Object.keys(TYPES) as SourceType[]).find((type) => words(TYPES[type].schemes).includes(scheme));
}

/** What is wrong with a URL's scheme, for one type of source or for all. */
export function schemeSlip(url: string, type?: SourceType): { message: string; help: string } | undefined {
  const scheme = schemeOf(url);
  const known = [...new Set((type ? [TYPES[type]] : Object.values(TYPES)).flatMap(({ schemes }) => words(schemes)))];
  if (scheme === undefined || known.includes(scheme)) return undefined;
  return {
    message: `${type ? `a source of type ${type}` : 'das'} cannot read ${scheme}://`,
    help: didYouMean(scheme, known),
  };
}

export function takesKey(type: SourceType, key: string): boolean {
  return words(`${OF_ALL} ${TYPES[type].keys}`).includes(key);
}
