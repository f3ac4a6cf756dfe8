import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from './project.js';

/** Gives a function that reads bytes with a format's own reader, and gives the landed lines. It needs no warehouse. */
export function readerOf(format, name) {
  return async (bytes, pins = {}, { fates = (fields) => fields.map(() => 'keep') } = {}) => {
    const path = join(scratchFolder(), name);
    writeFileSync(path, bytes);

    const file = { path, name, size: bytes.length, pins, columns: [], fates, contextOf: () => undefined };
    let landed = '';
    const facts = await format.read(file, async ({ lines }) => {
      landed += Buffer.from(lines);
    });
    const lines = landed.split('\n').flatMap((line) => (line ? JSON.parse(line) : []));
    return {
      ...facts,
      lines,
      rows: lines.map(({ _data, _error }) => _error ?? facts.fields.map((field) => _data[field])),
    };
  };
}

/** The problem that a reading ends in, as one text. */
export async function refusal(reading) {
  const { problems, stack } = await reading.then(
    () => new Error('it was read'),
    (error) => error,
  );
  if (!problems) throw new Error(stack);
  const [{ code, place, message, help }] = problems;
  return `${code} ${place} ${message}; ${help}`;
}
