import type { Contract } from '../model/contract.ts';
import { didYouMean } from '../model/names.ts';
import { tablesOf } from '../model/nested.ts';
import { type Problem, problem } from '../model/problem.ts';
import { referenced } from '../model/relationships.ts';
import { likelySlips } from '../workspace/odcs/slips.ts';
import type { YamlFile } from '../workspace/yaml-file.ts';

/** What a contract may say, and hardly means. */
export function slipsIn(file: YamlFile): Problem[] {
  return likelySlips(file.value).map(({ path, message, help }) =>
    problem('likelySlip', message, { place: file.place(path), help }),
  );
}

/** A run skips a relationship whose table it does not know, and so would never fail on it. */
export function looseEnds(contract: Contract, all: Contract[]): Problem[] {
  return contract.checks.flatMap(({ name, measure, place }) => {
    if (measure.metric !== 'relationship') return [];
    const doubt = (reason: string, typed: string, known: string[]) =>
      problem('likelySlip', `the check ${name} cannot be run: ${reason}`, { place, help: didYouMean(typed, known) });
    const found = referenced(all, contract, measure);
    const tables = (found ? [found.contract] : all).flatMap(tablesOf);
    if (!found)
      return doubt(
        `no contract has the table ${measure.table}`,
        measure.table,
        tables.map(({ table }) => table),
      );
    const lacking = measure.to[found.columns.indexOf(undefined)];
    const columns = tables.find(({ table }) => table === found.table)?.columns ?? [];
    return lacking
      ? doubt(
          `${found.table} has no column ${lacking}`,
          lacking,
          columns.map(({ name }) => name),
        )
      : [];
  });
}
