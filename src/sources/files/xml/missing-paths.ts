import type { Column } from '../../../model/contract.ts';
import { foldHeader } from '../../../model/fields.ts';
import { failure } from '../../../model/problem.ts';
import { type Element, hasText, TEXT } from './element.ts';

const reaches = (element: Element, [step, ...rest]: string[]): boolean =>
  step === undefined || (element.children ?? []).some((child) => child.name === step && reaches(child, rest));

/** Promote notices a field that is gone, but a path inside one that leads nowhere would be a column of NULLs. */
export class MissingPaths {
  #wanted: { column: Column; fields: string[]; steps: string[]; hadContent: boolean }[];

  constructor(columns: readonly Column[]) {
    this.#wanted = columns
      .map((column) => ({
        column,
        fields: column.fields.map(foldHeader),
        steps: column.path.filter((step) => step !== TEXT && !/^\d+$/.test(step)),
        hadContent: false,
      }))
      .filter(({ column, steps }) => !column.sparse && steps.length > 0);
  }

  observe(fields: readonly Element[]): void {
    if (this.#wanted.length === 0) return;
    this.#wanted = this.#wanted.filter((wanted) => {
      const elements = fields.filter(({ name }) => wanted.fields.includes(foldHeader(name)));
      wanted.hadContent ||= elements.some((element) => element.children !== undefined || hasText(element));
      return !elements.some((element) => reaches(element, wanted.steps));
    });
  }

  refuseAny(file: string): void {
    const { column, steps = [] } = this.#wanted.find(({ hadContent }) => hadContent) ?? {};
    if (!column) return;
    throw failure(
      'missingField',
      `no record of ${file} has ${[column.fields[0], ...steps].join('.')}; nothing was landed`,
      {
        place: column.place,
        help: `if it was renamed, correct das.path; if the source may leave it out, set das.sparse: true on ${column.name}`,
      },
    );
  }
}
