import { setImmediate as nextTurn } from 'node:timers/promises';
import { stopIfAborted } from '../../../model/problem.ts';
import type { FieldFacts, ResourceFacts } from '../../../model/source.ts';
import { hasOneSpelling, keyCandidates, Uniqueness } from '../../profile/key-profile.ts';
import { fileFacts } from '../file-facts.ts';
import { type QvdField, type QvdHeader, readHeader } from './header.ts';
import type { QvdFile } from './qvd-file.ts';
import { NULL_PLACE, rowGroups } from './rows.ts';
import { SymbolProfile } from './symbol-profile.ts';
import { symbolValue } from './symbol-value.ts';
import { SymbolReader } from './symbols.ts';

/** Profiles every symbol, which is every value that there is. */
export async function describeQvd(qvd: QvdFile, resource: string, signal?: AbortSignal): Promise<ResourceFacts> {
  const header = readHeader(qvd);
  const candidates = keyCandidates(
    resource,
    header.fields.map(({ name }) => name),
  );
  const fields: FieldFacts[] = [];
  const keys = new Set<string>();
  for (const field of header.fields) {
    const [reader, profile, landed] = [new SymbolReader(qvd, field), new SymbolProfile(field), symbolValue(field)];
    const uniqueness = candidates.includes(field.name) ? new Uniqueness() : undefined;
    for (let index = 0; index < field.symbols; index++) {
      const symbol = reader.next();
      const value = landed(symbol);
      profile.observe(symbol, value);
      uniqueness?.observe(value);
      if (index % 65_536 === 0) await nextTurn().then(() => stopIfAborted(signal));
    }
    const facts = { name: field.name, description: field.comment, ...profile.propose() };
    fields.push(facts);
    if (hasOneSpelling(facts) && uniqueness?.holds && (await isOncePerRow(qvd, header, field, signal)))
      keys.add(field.name);
  }
  const key = candidates.filter((name) => keys.has(name)).slice(0, 1);
  return fileFacts({ description: header.comment, fields, key, rows: header.rows });
}

/** Whether each row has a symbol that no other has. */
async function isOncePerRow(qvd: QvdFile, header: QvdHeader, field: QvdField, signal?: AbortSignal): Promise<boolean> {
  const isUsed = new Uint8Array(field.symbols);
  for await (const { places } of rowGroups(qvd, header, [field], signal)) {
    for (const place of places[0] ?? []) {
      if (place === NULL_PLACE || isUsed[place]) return false;
      isUsed[place] = 1;
    }
  }
  return header.rows > 0;
}
