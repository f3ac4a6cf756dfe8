import { TYPED_SPELLINGS } from '../../../model/cells.ts';
import { foldHeader, matchFields } from '../../../model/fields.ts';
import { failure } from '../../../model/problem.ts';
import type { Batch } from '../../../model/source.ts';
import { RowWriter } from '../../records/row-writer.ts';
import type { FileReading } from '../format.ts';
import type { Grid, GridRow } from './grid.ts';
import { walkGrid } from './walk-grid.ts';

const LOOKS_TYPED = new RegExp(`^(?:${Object.values(TYPED_SPELLINGS).join('|')})$`);

export interface GridPart {
  grid: Grid;
  /** Added to its rows' numbers, so that positions rise from one part to the next. */
  offset: number;
  context?: Record<string, string>;
  progress?(): number;
}

/** Lands the grids of one file as one slice. A field keeps the name that it has in the first of them. */
export class GridLanding {
  readonly #file: FileReading;
  readonly #emit: (batch: Batch) => Promise<void>;
  /** By the column that reads a field, or else by its folded name. */
  readonly #names = new Map<number | string, string>();
  readonly #landed = new Set<string>();
  readonly #padded = new Set<string>();
  #first: { place: string; matches: string[][] } | undefined;

  constructor(file: FileReading, emit: (batch: Batch) => Promise<void>) {
    this.#file = file;
    this.#emit = emit;
  }

  get fields(): string[] {
    return [...this.#landed];
  }

  /** Gives what the reader should know of the rows that were left out. */
  async add({ grid, offset, context, progress }: GridPart): Promise<string[]> {
    const { notices } = await walkGrid(grid, (own) => {
      const fields = this.#sharedNames(own, grid.place());
      const fates = this.#file.fates(own, true);
      const writer: RowWriter = new RowWriter(fields, fates, (batch) => {
        for (const field of [...writer.padded, ...Object.keys(context ?? {})]) this.#padded.add(field);
        return this.#emit({ ...batch, padded: [...this.#padded] });
      });
      writer.context = context;
      for (const field of writer.fields) this.#landed.add(field);
      const kept = fields.map((field, index) => (fates[index] === 'keep' ? field : undefined));
      const masked = fields.flatMap((_, index) => (typeof fates[index] === 'function' ? index : []));
      return async (rows) => {
        for (const row of rows) {
          const { cells, natives, line } = row;
          // Once masked, an error would pass for a value.
          const lost = masked.find((index) => natives?.[index] && cells[index]?.startsWith('#'));
          const fault =
            row.fault ?? (lost === undefined ? undefined : `${fields[lost]} holds the error ${cells[lost]}`);
          if (fault) writer.reject(JSON.stringify(cells), fault, offset + line);
          else writer.add(cells, offset + line, natives && textThatLooksTyped(row, kept));
        }
        await writer.flush(progress?.());
      };
    });
    return notices;
  }

  #sharedNames(fields: string[], place: string): string[] {
    const { columns } = this.#file;
    const matches = matchFields(columns, fields, true);
    const first = (this.#first ??= { place, matches });
    for (const [index, column] of columns.entries()) {
      const [here = 0, there = 0] = [matches[index]?.length, first.matches[index]?.length];
      if (here === there || (column.sparse && here + there === 1)) continue;
      const [lacking, having] = here === 1 ? [first.place, place] : [place, first.place];
      throw failure('missingField', `${lacking} has no one field ${column.fields[0]}, as ${having} has`, {
        place: column.place,
        help: `narrow \`sheet\` in das.spec_ref; or, if a sheet may leave it out, set das.sparse: true on ${column.name}`,
      });
    }
    const taken = new Set<string>();
    return fields.map((field) => {
      const column = matches.findIndex((names) => names.includes(field));
      const key = column < 0 ? foldHeader(field) : column;
      const shared = this.#names.get(key) ?? field;
      const name = shared !== field && (taken.has(shared) || fields.includes(shared)) ? field : shared;
      this.#names.set(key, shared);
      taken.add(name);
      return name;
    });
  }
}

function textThatLooksTyped({ cells, natives }: GridRow, fields: (string | undefined)[]): string[] | undefined {
  let found: string[] | undefined;
  for (let index = 0; index < fields.length; index++) {
    const [cell, field] = [cells[index], fields[index]];
    const mayLookTyped = cell && !natives?.[index] && cell.charCodeAt(0) < 58;
    if (mayLookTyped && field !== undefined && LOOKS_TYPED.test(cell)) (found ??= []).push(field);
  }
  return found;
}
