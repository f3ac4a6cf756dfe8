import { counted } from '../../../model/names.ts';
import type { ResourceFacts } from '../../../model/source.ts';
import type { SpecRef } from '../../../model/spec-ref.ts';
import { RowsProfile } from '../../profile/rows-profile.ts';
import { fileFacts } from '../file-facts.ts';
import type { Grid, GridRow } from './grid.ts';
import { secondTableGuard } from './second-table.ts';
import { walkGrid } from './walk-grid.ts';

const SKIP_ASIDES: SpecRef = { units_row: 'skip', totals_row: 'skip', footnotes: 'skip', group_headings: 'skip' };

/**
 * Profiles every record, after `survey` has seen it.
 * `commaIsFree` says that the comma does not part the cells, so it may be a decimal mark.
 */
export async function describeGrid<Row extends GridRow>(
  grid: Grid<Row>,
  resource: string,
  commaIsFree = true,
  survey?: (record: Row) => void,
): Promise<ResourceFacts> {
  let profile = new RowsProfile(resource, []);
  let [rows, unreadable] = [0, 0];
  let firstUnreadable: GridRow | undefined;
  const guard = secondTableGuard(grid);
  const walked = await walkGrid({ ...grid, pins: { ...SKIP_ASIDES, ...grid.pins } }, (fields) => {
    profile = new RowsProfile(resource, fields);
    return (batch) => {
      rows += batch.length;
      for (const row of batch) {
        survey?.(row);
        guard(row);
        if (!row.fault) profile.observe(row.cells, row.natives);
        else if (unreadable++ === 0) firstUnreadable = row;
      }
    };
  });

  // Total is also a company.
  const doubtful = walked.skipped.find(({ isDoubtful }) => isDoubtful);
  const hasSubtotals = walked.skipped.some(({ kind }) => kind === 'subtotals');
  if (doubtful && !hasSubtotals && !grid.pins.totals_row) {
    const facts = await describeGrid(
      { ...grid, pins: { ...grid.pins, totals_row: 'keep' } },
      resource,
      commaIsFree,
      survey,
    );
    const notice = `line ${doubtful.line} is labelled like a totals row, but is not the sum of the rows above, so it is read as data (totals_row: keep)`;
    return { ...facts, specRef: { ...facts.specRef, totals_row: 'keep' }, notices: [notice, ...(facts.notices ?? [])] };
  }

  const specRef = Object.fromEntries(walked.skipped.map(({ kind }) => [kind, 'skip']));
  return fileFacts({ ...profile.propose(commaIsFree), specRef, rows }, [
    walked.headerLine > 1 && `the header is on line ${walked.headerLine}; what stands above it is not read`,
    ...walked.notices,
    firstUnreadable &&
      `${counted(unreadable, 'row')} cannot be read, which will stop an ingest. Line ${firstUnreadable.line}: ${firstUnreadable.fault}`,
  ]);
}
