import { snakeCase } from '../../../model/names.ts';
import { keyCandidates } from '../../profile/key-profile.ts';
import { OPEN_LIST, OPEN_OBJECT } from '../../records/json-scanner.ts';
import type { DataFile } from '../format.ts';
import { withoutExtension } from '../formats.ts';
import type { JsonStream } from './json-stream.ts';

/** How far below the top a list of records is looked for. */
const SEARCH_DEPTH = 4;
/** An object with more lists than this is a record, or is keyed by ids. */
const MOST_LISTS = 50;
/** A larger object is an export, whatever stands beside its lists. */
const LARGEST_DOCUMENT = 1024 * 1024;
/** What services and exports call their list of records. */
const PAYLOAD = /^(data|value|results?|records|rows|entities|elements|content)$/i;
/** An id of this kind names the delivery, and not a record. */
const DELIVERY = /^(request|response|export|batch|job|run|trace|correlation|message|status|error|page)_/;

export interface Outline {
  /** The paths of its lists of records. With none, the file's own values are the records. */
  lists: string[][];
  /** The paths of its other values. */
  outside: string[];
}

/** Looks for lists of records in a file that is one object. */
export async function findLists(stream: JsonStream, file: DataFile): Promise<Outline> {
  const filled: string[][] = [];
  const empty: string[][] = [];
  const plain: string[][] = [];
  const note = (paths: string[][], path: string[]) => paths.length <= MOST_LISTS && paths.push(path);
  const search = async (path: string[]): Promise<void> => {
    const first = await stream.peek();
    if (first === OPEN_OBJECT && path.length < SEARCH_DEPTH)
      return stream.enter((name = '') => search([...path, name]));
    let kind = first === OPEN_LIST ? empty : plain;
    if (kind === plain) await stream.skip();
    else {
      await stream.enter(async () => {
        if (kind === empty) kind = (await stream.peek()) === OPEN_OBJECT ? filled : plain;
        await stream.skip();
      });
    }
    note(kind, path);
  };
  const none = { lists: [], outside: [] };
  if ((await stream.peek()) !== OPEN_OBJECT) return none;
  await search([]);
  if ((await stream.peek()) !== undefined || filled.length > MOST_LISTS) return none;

  const stem = withoutExtension(file.name);
  const isPayload = (path: string[]) => {
    const name = path.at(-1) ?? '';
    return PAYLOAD.test(name) || `_${snakeCase(stem)}_`.includes(`_${snakeCase(name)}_`);
  };
  // An invoice with its lines: to take the lines for the records would lose the invoice.
  const ownFields = plain.flatMap((path) => (path.length === 1 ? path : []));
  const hasKey = keyCandidates(stem, ownFields).some((field) => !DELIVERY.test(snakeCase(field)));
  const lists = [...filled, ...empty.filter(isPayload)];
  if (hasKey && file.size <= LARGEST_DOCUMENT && !lists.some(isPayload)) return none;
  // A month with no records has only empty lists.
  return { lists: lists.length || plain.length ? lists : empty, outside: plain.map((path) => path.join('.')) };
}
