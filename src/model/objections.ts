import type { Contract } from './contract.ts';
import { type Problem, problem } from './problem.ts';
import type { SpecRef } from './spec-ref.ts';

const OWN_PROPERTIES = ['endpoint', 'slices', 'checksum'] as const;

/** What a kind of source makes use of. */
export interface Uses {
  /** As a message names it. */
  kind: string;
  /** Absent for files, where it depends on the format. */
  specRef?: (keyof SpecRef)[];
  properties?: (typeof OWN_PROPERTIES)[number][];
}

/** Refuses the settings that would have no effect on a kind of source, and gives its own objections a place. */
export function objections(contract: Contract, uses: Uses, own: unknown[] = []): Problem[] {
  const { id, file: place, loadDate } = contract;
  const { kind, specRef, properties = [] } = uses;
  const strays = specRef ? Object.keys(contract.specRef).filter((key) => !specRef.some((known) => known === key)) : [];
  const takes = specRef?.length ? `, which takes ${specRef.join(', ')}` : '';
  return [
    ...strays.map((key) => `${key} in das.spec_ref means nothing for ${kind}${takes}`),
    ...OWN_PROPERTIES.map(
      (name) => contract[name] && !properties.includes(name) && `das.${name} means nothing for ${kind}`,
    ),
    specRef && loadDate && 'name' in loadDate && `das.load_date must name a column, as ${kind} has no file name`,
    ...own,
  ].flatMap((message) =>
    typeof message === 'string' && message ? problem('badContract', `${id}: ${message}`, { place }) : [],
  );
}

export function formattedCursor({ cursor }: Contract): string | undefined {
  if (!cursor?.column.reading.formats.length) return undefined;
  return 'a cursor that the source holds as formatted text cannot be compared there';
}
