import { failure, isFailure, messageOf } from '../model/problem.ts';
import type { Model } from './model.ts';

const OF_THE_TEXT = /^(Binder|Catalog|Parser|Syntax) Error/;
const OF_THE_MACHINE = /^(IO|HTTP|FATAL|INTERNAL|Out of Memory|Transaction\w*|Data Corruption|Serialization) Error/;

export const HIDDEN = 'the rest is hidden, as the model has or reads classified columns';

/** Makes DuckDB's error the model's, with its line. Any other error is given back as it is. */
export function asModelError(error: unknown, model: Model): unknown {
  const text = isFailure(error, 'targetFailed') ? messageOf(error.cause) : '';
  const [kind] = /^[\w ]+ Error/.exec(text) ?? [];
  if (!kind || OF_THE_MACHINE.test(text)) return error;
  const [message = '', ...rest] = text.split('\n');
  const place = placeOf(text, model);
  if (OF_THE_TEXT.test(text))
    return failure('badModel', message, { place, help: rest.find((line) => /^(Candidate b|Did you)/.test(line)) });
  // DuckDB quotes the value that it failed on.
  return failure('modelFailed', model.classified ? `${kind}; ${HIDDEN}` : message.slice(0, 300), { place });
}

function placeOf(text: string, { file, kind, query, settings }: Model): string {
  if (kind === 'js') return settings.from?.place ?? file;
  const [, number, quoted = ''] = /\n\nLINE (\d+): (?:\.\.\.)?(.*?)(?:\.\.\.)?\n/.exec(text) ?? [];
  const line = query.split('\n')[Number(number) - 1]?.trim();
  // The statement may have lines of das's own. Its first line starts with some.
  const isOwn = line && (number === '1' || line.includes(quoted.trim()));
  return isOwn ? `${file}:${number}` : file;
}
