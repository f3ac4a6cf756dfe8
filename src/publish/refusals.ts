import { failure } from '../model/problem.ts';

/** `what` is a table, a collection or a file, by name. */
export function notOurs(what: string, why = 'das did not make it') {
  return failure('foreignTarget', `${what} is left as it is: ${why}`, {
    help: 'publish under another name, move it away, or set adopt: true to let das take it over',
  });
}

/** What a target remembers of the table that fills one of its own. */
export const ownerText = (source: string) => `Published by das from ${source}`;

export function requireOurs(what: string, owner: string | null | undefined, source: string, adopt: boolean): void {
  if (adopt || owner === ownerText(source)) return;
  const other = owner?.startsWith(ownerText('')) && owner.slice(ownerText('').length);
  throw notOurs(what, other ? `das fills it from ${other}` : undefined);
}

export function cannotReshape(why: string, help: string, details?: string[]) {
  return failure('foreignTarget', `its columns have changed, and ${why}`, { help, details });
}

/** A name, or a number of columns or rows, that the target has no room for. */
export function cannotHold(message: string, help: string) {
  return failure('unsupported', message, { help });
}
