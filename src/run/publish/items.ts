import picomatch from 'picomatch';
import { failure } from '../../model/problem.ts';
import type { Publication, PublishedTable } from '../../model/publication.ts';
import type { Item } from '../../publish/entry.ts';
import { named } from './offers.ts';
import type { Publishable } from './publishable.ts';

/** Which tables a run publishes. */
export type Choice = (publication: Publication, table: Publishable) => boolean;

export interface Listed extends Item {
  found: Publishable;
  isChosen: boolean;
}

/** A selector is an entry's name, a table as `tables` names it, or the part of that before its dot. */
export function selectorMatches(selector: string, { name }: Publication, { source }: Publishable): boolean {
  const matches = picomatch(selector || '.', { nocase: true });
  return selector === name || [name, source, source.split('.')[0] ?? ''].some((text) => matches(text));
}

/** An entry's tables. `fail` is told of an item that names nothing, and `taken` has the names that other entries use. */
export function itemsOf(
  publication: Publication,
  all: Publishable[],
  taken: Map<string, string>,
  fail: (error: unknown, place: string) => void,
): Listed[] {
  const items = new Map<string, Listed>();
  if (publication.type === 'xlsx') {
    if (taken.has(publication.address)) {
      const help = 'a workbook is written whole, so list all its tables in one entry';
      fail(failure('badSetting', 'an earlier entry writes the same workbook', { help }), publication.place);
      return [];
    }
    taken.set(publication.address, publication.name);
  }
  for (const setting of publication.tables) {
    try {
      for (const found of named(setting, all)) {
        const name = setting.name ?? found.name;
        const shown = setting.schema ? `${setting.schema}.${name}` : name;
        const claim = JSON.stringify([publication.address, publication.type, shown.toLowerCase()]);
        const rival = taken.get(claim);
        // A table that is named by itself need not be left out of a later glob.
        if (setting.table.includes('*') && [...items.values()].some((item) => item.found === found)) continue;
        if (rival)
          throw failure('badSetting', `${rival} is already published as ${shown}`, {
            help: 'give one of them another name',
          });
        taken.set(claim, found.source);
        const report: PublishedTable = {
          ...{ target: publication.name, table: found.source, name: shown, mode: setting.mode },
          ...{ outcome: 'skipped', counts: {}, rejects: [], seconds: 0, notices: [], problems: [] },
        };
        items.set(claim, { found, offer: { ...found, setting, name }, report, isChosen: false });
      }
    } catch (error) {
      fail(error, setting.place);
    }
  }
  return [...items.values()];
}

/** Marks the selected ones as chosen. A child's parents go with it, and so do all sheets of a workbook. */
export function choose(items: Listed[], selected: Listed[], isOneFile: boolean): void {
  const take = (item: Listed) => {
    if (item.isChosen) return;
    item.isChosen = true;
    const needed = [item.offer.parent, ...Object.keys(item.offer.setting.references)];
    for (const other of items)
      if (isOneFile || [other.offer.source, other.offer.name, other.report.name].some((name) => needed.includes(name)))
        take(other);
  };
  selected.forEach(take);
}
