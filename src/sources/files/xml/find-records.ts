import { abridged, counted } from '../../../model/names.ts';
import { failure } from '../../../model/problem.ts';
import type { DataFile } from '../format.ts';
import type { Element } from './element.ts';
import { Outline } from './outline.ts';
import { parseFile } from './parse-file.ts';
import { RecordFinder } from './record-finder.ts';

export async function outlineOf(file: DataFile): Promise<Outline> {
  const outline = new Outline();
  await parseFile(file, outline);
  return outline;
}

/** Visits the records of a file. None at all is an error, unless the element that would hold them is empty. */
export async function findRecords(
  file: DataFile,
  visit: (record: Element) => void,
  afterChunk?: (progress: number) => Promise<void>,
) {
  const { xpath, namespaces } = file.pins;
  const finder = xpath === undefined ? undefined : new RecordFinder(xpath, namespaces, visit);
  if (finder) await parseFile(file, finder, afterChunk);
  if (!finder || (finder.records === 0 && !finder.sawEmptyHolder)) {
    const outline = await outlineOf(file);
    const { path, count } = outline.records;
    const rivals = outline.rivalsOf(outline.records).map((branch) => branch.path);
    const hasPrefix = /\w:\w/.test(xpath ?? '');
    throw failure('unreadable', finder ? `no element matches ${xpath}` : 'the contract does not say what a record is', {
      place: file.name,
      details: [
        `the file has ${counted(count, 'element')} at ${path}${rivals.length ? `, and others at ${abridged(rivals)}` : ''}`,
        ...(hasPrefix ? ['a prefix must stand for the namespace that the element is in; a bare name fits any'] : []),
      ],
      help: `set xpath in das.spec_ref, or --xpath at bootstrap, as in ${path}`,
    });
  }
  const notices = [
    finder.records === 0 && `it has no records: the element that would hold ${xpath} is empty`,
    finder.nested > 0 &&
      `${counted(finder.nested, 'record')} of ${xpath} inside another: each is a row of its own, and no part of that one`,
  ].flatMap((notice) => notice || []);
  return { unbound: finder.names.unbound, notices };
}
