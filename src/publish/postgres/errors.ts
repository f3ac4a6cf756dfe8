import { DasError, failure, messageOf, systemCode } from '../../model/problem.ts';
import { cannotReshape } from '../refusals.ts';

const LOCK_TIMEOUT = '55P03';

type Told = { detail?: string; constraint?: string; column?: string };

/** A row's own fault: a value, a constraint, a trigger's RAISE, or an index entry that is too long. */
export const isAboutRow = (error: unknown) => /^(22...|23...|P0...|54000)$/.test(systemCode(error) ?? '');

/** The server's words may quote a value. */
export function reasonOf(error: unknown, classified: boolean): string {
  if (!classified) return messageOf(error);
  const { constraint, column } = error as Told;
  return `PostgreSQL refuses it with SQLSTATE ${systemCode(error)}${constraint || column ? `, for ${constraint ?? column}` : ''}`;
}

export function explained(error: unknown, classified = false): unknown {
  if (error instanceof DasError) return error;
  const { detail } = error as Told;
  const details = detail && !classified ? detail.split('\n') : undefined;
  if (systemCode(error) === LOCK_TIMEOUT) {
    const help = 'let it finish, then run the same command again; mode: upsert does not wait for readers';
    return failure('busy', 'another session holds the table', { help }, error);
  }
  if (isAboutRow(error)) {
    const help = "correct the rows or the target's constraint; on_error: dead_letter publishes the other rows";
    return failure('refusedRows', `the target refuses a row: ${reasonOf(error, classified)}`, { details, help }, error);
  }
  const help =
    systemCode(error) === '42501'
      ? 'grant the login CREATE on the schema, and make it the owner of the table'
      : 'check the URL and the server, then run the same command again';
  return failure('publishFailed', messageOf(error), { help }, error);
}

/** What PostgreSQL says when something of a user's stands in the way of ALTER TABLE. */
export function obstructed(error: unknown): unknown {
  if (!/^(2BP01|0A000|42804)$/.test(systemCode(error) ?? '')) return error;
  const help = 'drop or change what depends on the column or the key, and run again; or keep that as it was';
  return cannotReshape(`PostgreSQL refuses: ${messageOf(error)}`, help, (error as Told).detail?.split('\n'));
}
