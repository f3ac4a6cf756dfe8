import type { Check, Measure, Subject } from '../../model/check.ts';
import type { Column, Contract } from '../../model/contract.ts';
import { isSlipOf } from '../../model/names.ts';
import type { Path, YamlFile } from '../yaml-file.ts';
import { type Draft, entriesOf, nameOf, type Site, Unusable } from './draft.ts';
import { isLatency, readLatency } from './read-latency.ts';
import { readRelationship } from './read-relationship.ts';
import { readRule } from './read-rule.ts';

type Entry = Record<string, unknown>;

const OBJECT = ['schema', 0];

/**
 * The checks of a contract whose columns have been read. One that cannot be run as written fails on every run, and
 * makes the contract invalid only if its severity is error: a slip in a rule that merely warns must not cost a night.
 */
export function readChecks(
  file: YamlFile,
  { table, columns, namesById }: Pick<Contract, 'table' | 'columns' | 'namesById'>,
): Check[] {
  const odcs = file.value as Entry;
  const [object = {}] = entriesOf(odcs.schema);
  const properties = entriesOf(object.properties);
  const site: Site = {
    file,
    path: OBJECT,
    table,
    columns: columns.map((column) => ({ names: [column.name, ...column.fields], subject: subjectOf(column) })),
  };
  const checks: Check[] = [];
  const add = (at: Site, entry: Entry, read: () => Draft | undefined) => {
    const check = complete(at, entry, read);
    if (!check) return;
    const base = check.name;
    for (let count = 2; checks.some(({ name }) => name === check.name); count++) check.name = `${base} (${count})`;
    checks.push(check);
  };
  const each = (at: Site, owner: Entry, key: string, read: (site: Site, entry: Entry) => Draft | undefined) =>
    entriesOf(owner[key]).forEach((entry, index) => {
      const own = { ...at, path: Array.isArray(owner[key]) ? [...at.path, key, index] : [...at.path, key] };
      add(own, entry, () => read(own, entry));
    });
  const visit = (at: Site, owner: Entry) => {
    const { subject } = at;
    if (subject && owner.unique === true)
      add({ ...at, path: [...at.path, 'unique'] }, { name: `${nameOf(subject)} unique` }, () => ({
        measure: { metric: 'duplicateValues', subjects: [subject] },
      }));
    each(at, owner, 'quality', readRule);
    each(at, owner, 'relationships', (own, entry) => readRelationship(own, entry, namesById));
  };
  properties.forEach((property, index) => {
    visit({ ...site, path: [...OBJECT, 'properties', index], subject: site.columns[index]?.subject }, property);
  });
  visit(site, object);
  each({ ...site, path: [] }, odcs, 'quality', readRule);

  entriesOf(odcs.slaProperties).forEach((entry, index) => {
    const at = { ...site, path: ['slaProperties', index] };
    const elements = (entry.element ?? odcs.slaDefaultElement)?.toString().split(',') ?? [undefined];
    for (const element of isLatency(entry) ? elements : [])
      add(at, entry, () => readLatency(at, entry, element?.trim()));
  });
  return checks;
}

function subjectOf({ name, type, reading, classified }: Column): Subject {
  return { steps: [name], column: { type, reading, classified } };
}

function complete(site: Site, entry: Entry, read: () => Draft | undefined): Check | undefined {
  const { file, path, table } = site;
  const severity = readSeverity(file, path, entry);
  let draft: Draft | undefined;
  try {
    draft = read();
  } catch (error) {
    if (!(error instanceof Unusable)) throw error;
    if (severity === 'error') file.report(path, `this check cannot be run: ${error.message}`);
    draft = { measure: { metric: 'none', reason: error.message, isFault: true } };
  }
  if (!draft) return undefined;
  const { measure, percent = false, expectations = [{ operator: 'mustBe', bounds: ['0'] }] } = draft;
  const name = String(entry.name ?? entry.id ?? defaultName(site, measure));
  return { name, severity, table, measure, percent, expectations, place: file.place(path) };
}

/** ODCS gives a relationship no severity, so there it is the custom property `das.severity`. */
function readSeverity(file: YamlFile, path: Path, entry: Entry): Check['severity'] {
  const slip = Object.keys(entry).find((key) => key !== 'severity' && isSlipOf(key.toLowerCase(), 'severity'));
  if (slip) file.report([...path, slip], `unknown key ${slip}`, 'did you mean severity?');
  const custom = entriesOf(entry.customProperties).find(({ property }) => property === 'das.severity');
  const given = String(entry.severity ?? custom?.value)
    .trim()
    .toLowerCase();
  if (given !== 'error' && isSlipOf(given, 'error'))
    file.report([...path, 'severity'], `unknown severity ${given}`, 'did you mean error?');
  return given === 'error' ? given : 'warning';
}

function defaultName({ subject, path }: Site, measure: Measure): string {
  if (measure.metric === 'relationship') return `${measure.from.join(', ')} in ${measure.table}`;
  const own = 'subjects' in measure ? measure.subjects : 'subject' in measure ? [measure.subject ?? []].flat() : [];
  const on = (own.length ? own : subject ? [subject] : []).map(nameOf).join(', ');
  return `${on} ${measure.metric === 'none' ? path.findLast((step) => typeof step === 'string') : measure.metric}`.trim();
}
