import { Ajv, type ErrorObject, type ValidateFunction } from 'ajv';
import { nearest } from '../../model/names.ts';
import { explain } from '../schema-errors.ts';
import type { Path } from '../yaml-file.ts';
import { RELEASES, type Release } from './grammar.ts';
import { odcsSchema } from './schema.ts';

const LATEST_PUBLISHED = 'v3.1.0';
/** The official schemas of these also admit files that name an earlier release. */
const ADMITTING: Release[] = ['v3.0.2', LATEST_PUBLISHED];

export interface Finding {
  path: Path;
  message: string;
  help?: string;
}

const validators = new Map<string, ValidateFunction>();

function errorsOf(value: unknown, release: Release, closesAll = false): ErrorObject[] {
  const key = `${release} ${closesAll}`;
  const options = { allErrors: true, verbose: true, strict: false, meta: false, validateSchema: false };
  const validate =
    validators.get(key) ?? new Ajv({ ...options, code: { optimize: false } }).compile(odcsSchema(release, closesAll));
  validators.set(key, validate);
  // These only repeat what another error says.
  const isEcho = ({ keyword, schemaPath }: ErrorObject) => keyword === 'if' || schemaPath.includes('/oneOf/');
  return validate(value) ? [] : (validate.errors ?? []).filter((error) => !isEcho(error));
}

function findingOf(error: ErrorObject): Finding {
  const finding = explain(error);
  const message = error.parentSchema?.errorMessage;
  if (message) return { path: finding.path, message };
  const isUnquoted = error.params.type === 'string' && ['number', 'boolean'].includes(typeof error.data);
  return isUnquoted ? { ...finding, help: 'put it in "quotes"' } : finding;
}

/** The release that a file is held to: the one that it names, or else the nearest that das knows. */
function releaseOf(apiVersion: unknown): Release {
  const [, major, minor] = /^v?(\d+)\.(\d+)/.exec(String(apiVersion)) ?? [];
  if (major === '2') return 'v3.0.0';
  const alike = (release: Release) => major === '3' && Number(release[3]) <= Number(minor);
  return RELEASES.find((release) => release === apiVersion) ?? RELEASES.findLast(alike) ?? LATEST_PUBLISHED;
}

/** What the standard has against a document, and what it allows but was hardly meant. */
export function conformance(value: unknown): { faults: Finding[]; slips: Finding[] } {
  const release = releaseOf((value as { apiVersion?: unknown }).apiVersion);
  const faults = errorsOf(value, release).map(findingOf);
  if (!release.startsWith('v3.0')) return { faults, slips: [] };

  const slips = misspeltKeys(value, release).filter(({ path }) => !faults.some((fault) => isAt(fault, path)));
  if (faults.length === 0) return { faults, slips };
  const later = ADMITTING.map((name) => ({ name, faults: errorsOf(value, name).map(findingOf) }));
  const admitting = later.find((other) => other.faults.length === 0);
  const explained = faults.map((fault) => {
    const allowing = admitting ?? later.find((other) => !other.faults.some((again) => isAt(again, fault.path)));
    const help = `ODCS ${allowing?.name} allows it: raise apiVersion`;
    return allowing ? { ...fault, message: `in ${release}, ${fault.message}`, help } : fault;
  });
  return admitting ? { faults: [], slips: [...explained, ...slips] } : { faults: explained, slips };
}

const isAt = (finding: Finding, path: Path) => finding.path.join('/') === path.join('/');

function misspeltKeys(value: unknown, release: Release): Finding[] {
  return errorsOf(value, release, true)
    .filter(({ keyword, params: { additionalProperty: key }, parentSchema }) => {
      if (keyword !== 'additionalProperties') return false;
      return key.startsWith('das.') || nearest(key, Object.keys(parentSchema?.properties)) !== undefined;
    })
    .map(findingOf);
}
