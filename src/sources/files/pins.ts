import type { Contract } from '../../model/contract.ts';
import { type Problem, problem } from '../../model/problem.ts';
import type { SourceSettings } from '../../model/source.ts';
import type { FileDialect, SpecRef } from '../../model/spec-ref.ts';
import { CSV, KINDS, kindOf, UNSUPPORTED } from './formats.ts';

export function dialectOf({ encoding, delimiter, quote, header_row }: SourceSettings): FileDialect {
  return { encoding, delimiter, quote, header_row };
}

/** The source's settings that bear on this kind of file, with a contract's own over them. */
export function pinsFor(name: string, settings: SourceSettings, own: SpecRef = {}): SpecRef {
  const { pins } = kindOf(name) ?? CSV;
  // The code page of a folder's CSV files says nothing of its XML and JSON, which have rules of their own.
  const applies = (pin: string) => (pin === 'encoding' ? pins === CSV.pins : pins.some((known) => known === pin));
  return { ...Object.fromEntries(Object.entries(dialectOf(settings)).filter(([pin]) => applies(pin))), ...own };
}

/** Refuses what `das.spec_ref` holds that would have no effect. */
export function checkPins({ id, file, specRef }: Contract): Problem[] {
  const refuse = (message: string, help?: string) => [
    problem('badContract', `${id}: ${message}`, { place: file, help }),
  ];
  const { path = '', inject = {}, ...pins } = specRef;
  if (pins.table || pins.schema) return refuse('a file is named by path, not by schema or table');
  if (UNSUPPORTED.extension.test(path))
    return [
      problem('unsupported', `${id}: files like ${path} cannot be read`, { place: file, help: UNSUPPORTED.help }),
    ];
  const kind = kindOf(path);
  const known: string[] = (kind ? [kind] : KINDS).flatMap((candidate) => candidate.pins);
  const files = kind ? `${kind.name} files` : 'files';
  const help = `take it out of das.spec_ref; ${files} take ${['path', 'inject', ...new Set(known)].join(', ')}`;
  const sheetFields = known.includes('sheet') ? [] : Object.keys(inject).filter((field) => inject[field] === 'sheet');
  return [
    ...Object.keys(pins).flatMap((pin) =>
      known.includes(pin) ? [] : refuse(`${pin} means nothing for ${files}`, help),
    ),
    ...sheetFields.flatMap((field) =>
      refuse(`${files} have no sheet to inject as ${field}`, `for the file's name, write \`${field}: file\``),
    ),
  ];
}
