import { MongoError } from 'mongodb';
import { failure, messageOf, stopIfAborted } from '../../model/problem.ts';
import type { Publisher } from '../../model/publisher.ts';
import { connection } from '../../sources/mongo/connection.ts';
import { cannotHold } from '../refusals.ts';
import { openSlot } from './slot.ts';
import { carry } from './values.ts';

export const adapter: Publisher = {
  carry,
  async open(context) {
    const { publication, root, redact, signal, dryRun } = context;
    const { database, close } = connection({
      name: 'to',
      settings: { endpoint: publication.to },
      root,
      redact,
      signal,
    });
    const rethrow = (error: unknown) => {
      if (!(error instanceof MongoError)) throw error;
      const help = 'check the URL, the login and its rights, then run the same command again';
      throw failure('publishFailed', messageOf(error), { help }, error);
    };
    await database.command({ ping: 1 }).catch((error) => close().then(() => rethrow(error)));
    let steps: (() => Promise<void>)[] = [];
    return {
      close,
      async transaction(work) {
        steps = [];
        await work().catch(rethrow);
        stopIfAborted(signal);
        for (const step of dryRun ? [] : steps) await step().catch(rethrow);
      },
      async slot(table) {
        if (table.schema) throw cannotHold('MongoDB has no schemas', 'remove schema; the URL names the database');
        // The documents are in place before their shape is noted.
        return openSlot(context, database, table, (step) => steps.unshift(step));
      },
    };
  },
};
