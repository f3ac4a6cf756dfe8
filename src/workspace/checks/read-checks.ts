import type { Check, Measure } from '../../model/check.ts';
import type { Column } from '../../model/contract.ts';
import { isSlipOf } from '../../model/names.ts';
import type { Path, YamlFile } from '../yaml-file.ts';
import { type Draft, entriesOf, nameOf, type Site, Unusable } from './draft.ts';
import { isLatency, readLatency } from './read-latency.ts';
import { readRelationship } from './read-relationship.ts';
import { readRule } from './read-rule.ts';
import { sitesIn, tableSite } from './sites.ts';

type Entry = Record<string, unknown>;

const IN_JSON: Draft = {
  measure: { metric: 'none', reason: 'it is inside a JSON column, whose values have no types', isFault: false },
};

/**
 * The checks of a contract whose columns have been read, the lists that are split among them. One that cannot be run as
 * written fails on every run, and makes the contract invalid only if its severity is error: a slip in a rule that merely
 * warns must not cost a night.
 */
export function readChecks(file: YamlFile, table: string, columns: Column[], namesById: Map<string, string>): Check[] {
  const odcs = file.value as Entry;
  const checks: Check[] = [];
  const add = (site: Site, entry: Entry, read: () => Draft | undefined) => {
    const check = complete(site, entry, site.isOpaque ? () => IN_JSON : read);
    if (!check) return;
    const base = check.table === table || entry.name || entry.id ? check.name : `${check.table}: ${check.name}`;
    check.name = base;
    for (let count = 2; checks.some(({ name }) => name === check.name); count++) check.name = `${base} (${count})`;
    checks.push(check);
  };
  const each = (site: Site, owner: Entry, key: string, read: (site: Site, entry: Entry) => Draft | undefined) => {
    for (const [index, entry] of entriesOf(owner[key]).entries()) {
      const own = { ...site, path: [...site.path, key, ...(Array.isArray(owner[key]) ? [index] : [])] };
      add(own, entry, () => read(own, entry));
    }
  };

  const top = tableSite(file, ['schema', 0], table, columns);
  for (const [site, owner] of sitesIn(top, entriesOf(odcs.schema)[0] ?? {}, { members: columns })) {
    const { subject } = site;
    if (subject && typeof (owner.unique ?? false) !== 'boolean')
      file.report([...site.path, 'unique'], 'unique must be true or false');
    if (subject && owner.unique === true)
      add({ ...site, path: [...site.path, 'unique'] }, { label: `${nameOf(subject)} unique` }, () => ({
        measure: { metric: 'duplicateValues', subjects: [subject] },
      }));
    each(site, owner, 'quality', readRule);
    each(site, owner, 'relationships', (own, entry) => readRelationship(own, entry, namesById));
  }
  each({ ...top, path: [] }, odcs, 'quality', readRule);
  for (const [index, entry] of entriesOf(odcs.slaProperties).entries()) {
    const site = { ...top, path: ['slaProperties', index] };
    const elements = (entry.element ?? odcs.slaDefaultElement)?.toString().split(',') ?? [undefined];
    for (const element of isLatency(entry) ? elements : [])
      add(site, entry, () => readLatency(site, entry, element?.trim()));
  }
  return checks;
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
  const name = String(entry.name ?? entry.id ?? entry.label ?? defaultName(site, measure));
  return { name, severity, table, measure, percent, expectations, place: file.place(path) };
}

/** ODCS gives a relationship no severity, so there it is the custom property `das.severity`. */
function readSeverity(file: YamlFile, path: Path, entry: Entry): Check['severity'] {
  const settings = entriesOf(entry.customProperties).filter(({ property }) => String(property).startsWith('das.'));
  const [custom] = settings;
  for (const { property, value } of settings) {
    const at = [...path, 'customProperties'];
    if (property !== 'das.severity') file.report(at, `a check has no ${property}`, 'it takes only das.severity');
    else if (!value) file.report(at, 'das.severity has no value', 'write value: error');
  }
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
