import { logicalTypeOf, parseType } from '../../model/column-type.ts';
import { didYouMean, isSlipOf, nearest } from '../../model/names.ts';
import type { Finding } from './conformance.ts';
import { RELEASES } from './grammar.ts';
import { documentOf, type Element, isYamlMap, listed, withNested } from './outline.ts';
import { STATUSES } from './schema.ts';

const SEVERITIES = ['info', 'warning', 'error'];
const RANGES = ['minimum maximum', 'minLength maxLength', 'minItems maxItems', 'minProperties maxProperties'];
const TEXT_FORMATS = ['uuid', 'email', 'uri', 'ipv4', 'ipv6'];
const NUMERIC = ['integer', 'number', 'boolean'];

/** What ODCS allows, and nobody is likely to mean. */
export function likelySlips(value: unknown): Finding[] {
  const document = documentOf(value);
  const tables = listed(document, 'schema');
  const elements = tables.flatMap(withNested);
  const rules = elements.flatMap((element) => listed(element, 'quality'));
  return [
    ...headSlips(document),
    ...repeatedNames(tables),
    ...elements.flatMap((element) => [...repeatedNames(listed(element, 'properties')), ...contradictions(element)]),
    ...rules.flatMap((rule) => misspelt(rule, 'severity', SEVERITIES)),
  ];
}

function headSlips(document: Element): Finding[] {
  const { apiVersion, version, status } = document.keys;
  const slips: Finding[] = [];
  if (typeof apiVersion === 'string' && /^v3\./.test(apiVersion) && !RELEASES.some((known) => known === apiVersion))
    slips.push({
      path: ['apiVersion'],
      message: `das knows no ODCS ${apiVersion}`,
      help: `known: ${RELEASES.join(', ')}`,
    });
  if (typeof version === 'string' && !/^v?\d/i.test(version))
    slips.push({
      path: ['version'],
      message: `the version ${version} has no major number`,
      help: 'write it like 1.0.0',
    });
  if (typeof status === 'string' && !STATUSES.includes(status.toLowerCase())) {
    const message = `the status ${JSON.stringify(status)} is none that ODCS names, so the contract counts as active`;
    slips.push({ path: ['status'], message, help: didYouMean(status, STATUSES) });
  }
  return slips;
}

function misspelt({ path, keys }: Element, key: string, known: string[]): Finding[] {
  const typed = keys[key];
  if (typeof typed !== 'string' || known.includes(typed.toLowerCase()) || typed.toLowerCase() === 'warn') return [];
  const meant = nearest(typed, known);
  return meant ? [{ path: [...path, key], message: `unknown ${key} ${typed}`, help: `did you mean ${meant}?` }] : [];
}

function repeatedNames(siblings: Element[]): Finding[] {
  const seen = new Set<unknown>();
  return siblings.flatMap(({ path, keys: { name } }) => {
    const isRepeat = typeof name === 'string' && seen.has(name);
    seen.add(name);
    return isRepeat ? { path, message: `${name} is listed twice` } : [];
  });
}

function contradictions({ path, keys }: Element): Finding[] {
  const { primaryKey, primaryKeyPosition, logicalType, physicalType, logicalTypeOptions } = keys;
  const slips: Finding[] = [];
  if (!primaryKey && typeof primaryKeyPosition === 'number' && primaryKeyPosition > 0) {
    const message = 'primaryKeyPosition has no effect without primaryKey: true';
    slips.push({ path: [...path, 'primaryKeyPosition'], message });
  }
  const type = typeof physicalType === 'string' ? parseType(physicalType) : undefined;
  if (type?.kind === 'text' && NUMERIC.includes(String(logicalType))) {
    const message = `physicalType ${physicalType} is a ${logicalTypeOf(type)}, but logicalType is ${logicalType}`;
    slips.push({ path: [...path, 'physicalType'], message, help: 'physicalType decides; correct one of the two' });
  }
  const format = isYamlMap(logicalTypeOptions) ? String(logicalTypeOptions.format) : '';
  const meant = !TEXT_FORMATS.includes(format) && TEXT_FORMATS.find((known) => isSlipOf(format.toLowerCase(), known));
  if (meant) {
    const message = `the format ${format} is not checked`;
    slips.push({ path: [...path, 'logicalTypeOptions', 'format'], message, help: `did you mean ${meant}?` });
  }
  for (const [least = '', most = ''] of RANGES.map((pair) => pair.split(' '))) {
    const [low, high] = isYamlMap(logicalTypeOptions) ? [logicalTypeOptions[least], logicalTypeOptions[most]] : [];
    if (typeof low === 'number' && typeof high === 'number' && low > high)
      slips.push({
        path: [...path, 'logicalTypeOptions', least],
        message: `${least} is above ${most}, so no value passes`,
      });
  }
  return slips;
}
