import { foldHeader } from '../../../model/fields.ts';
import { snakeCase } from '../../../model/names.ts';
import { failure } from '../../../model/problem.ts';
import type { ResourceFacts } from '../../../model/source.ts';
import type { SpecRef } from '../../../model/spec-ref.ts';
import type { Grid } from './grid.ts';
import { AMOUNT } from './wording.ts';

const LABEL_NAME = /(^|_)(id|key|no|nr|number|code|year|quarter|month|week|period|account|zip)$/;
/** Dates, times, and codes such as `A12` or `007`. */
const NO_QUANTITY = /^(\d\d?\.\d\d?\.\d+|0\d+|\p{L}.*)$/u;
const CURRENCY = /^[A-Z]{3} /;

/**
 * A number in a cell that spans rows may belong to each of them, as a customer's does, or be one amount for them all,
 * as freight is. Repeated, that would add up several times.
 */
export class MergedNumbers {
  readonly #fields: string[];
  readonly #grid: Omit<Grid, 'rows'>;
  readonly #choices: Map<string, 'repeat' | 'once'>;
  readonly #proposed: NonNullable<SpecRef['merged']> = {};

  /** A grid with no `columns` has no contract yet, so there a choice is proposed. */
  constructor(fields: string[], grid: Omit<Grid, 'rows'>) {
    this.#fields = fields;
    this.#grid = grid;
    const choices = Object.entries(grid.pins.merged ?? {});
    this.#choices = new Map(choices.map(([field, choice]) => [foldHeader(field), choice]));
  }

  /** Whether a value also stands in this row, which is not the first of its cell. */
  repeats(value: string, index: number, line: number): boolean {
    if (!AMOUNT.test(value) || NO_QUANTITY.test(value.replace(CURRENCY, ''))) return true;
    const field = this.#fields[index] ?? '';
    const choice = this.#choices.get(foldHeader(field));
    if (choice) return choice === 'repeat';
    if (LABEL_NAME.test(snakeCase(field)) || (index === 0 && /^\d+$/.test(value))) return true;
    if (this.#grid.columns) {
      throw failure('unreadable', `a number in ${field} spans several rows; nothing was landed`, {
        place: this.#grid.place(line),
        help: `in the contract's das.spec_ref, set \`merged: { ${JSON.stringify(field)}: once }\` if it is one amount for them all, or \`repeat\` if it belongs to each`,
      });
    }
    this.#proposed[field] = 'once';
    return false;
  }

  withProposal(facts: ResourceFacts): ResourceFacts {
    const notices = Object.keys(this.#proposed).map(
      (field) =>
        `${field}: a number that spans rows is read in the first, so that it adds up once; if it belongs to each, set it to repeat under merged in das.spec_ref`,
    );
    if (notices.length === 0) return facts;
    const specRef = { ...facts.specRef, merged: this.#proposed };
    return { ...facts, specRef, notices: [...(facts.notices ?? []), ...notices] };
  }
}
