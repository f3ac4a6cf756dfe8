import type { Contract } from '../../model/contract.ts';
import type { Batch, Extraction, ReadRequest } from '../../model/source.ts';
import { hasMoved } from '../http/confirm.ts';
import { fieldNames } from '../http/page-keys.ts';
import { Watermark } from '../http/watermark.ts';
import { RecordWriter } from '../records/record-writer.ts';
import { cursorObstacle } from './cursor.ts';
import { readLists, type Service } from './lists.ts';

type Emit = (batch: Batch) => Promise<void>;

export function extraction(service: Service, { contract, watermark, fates }: ReadRequest): Extraction {
  const obstacle = cursorObstacle(contract);
  const cursor = obstacle ? undefined : contract.cursor;
  const from = cursor && watermark;
  const notices = obstacle ? [`every record is read each time, as ${obstacle}`] : [];

  const readRows = async (emit: Emit) => {
    const began = Date.now();
    const reached = new Watermark(from, () => service.client.serverTime(began));
    let hasNull = false;
    const writer = new RecordWriter({ fates }, emit);
    const outcome = await readLists(service, contract, {
      watermark: from,
      write(records, context, isFirstPass) {
        // A later pass brings changes to some pages, and cannot vouch for the others.
        const [name] = cursor && isFirstPass ? fieldNames(records, [cursor.column]) : [];
        for (let index = 0; name !== undefined && index < records.count; index++) {
          const value = records.field(index, name);
          if (value) reached.see(value);
          else hasNull = true;
        }
        return writer.writePage(records, { context });
      },
    });
    if (hasNull)
      notices.push(`the next read is complete, as no parameter can ask for records with no ${cursor?.column.name}`);
    if (outcome.unconfirmed)
      notices.push('the pages kept changing, or gave a key twice, so a record may have been missed');
    // What an unconfirmed read missed would stay behind a watermark for good.
    const next = hasNull ? undefined : outcome.unconfirmed ? from : reached.value;
    return { ...(await writer.finish()), ...outcome, cursor: cursor && { from, watermark: next } };
  };

  const readKeys = async (emit: Emit) => {
    const only: string[] = [];
    const writer = new RecordWriter({ fates: keyFates(contract, fates), only }, emit);
    const outcome = await readLists(service, contract, {
      query: contract.endpoint?.sweep_params,
      write(records, context) {
        if (only.length === 0) only.push(...fieldNames(records, contract.key));
        return writer.writePage(records, { context });
      },
    });
    return { ...(await writer.finish()), ...outcome };
  };

  const sweeps = from !== undefined && contract.deletes === 'track';
  return {
    scope: from === undefined ? 'complete' : 'changes',
    // Keys come first, or a record that is added during the read would pass for one that the cursor missed.
    slices: [...(sweeps ? [{ name: 'keys', keysOnly: true }] : []), { name: 'rows' }],
    notices,
    read: ({ keysOnly }, emit) => (keysOnly ? readKeys(emit) : readRows(emit)),
    mayRetry: hasMoved,
  };
}

/** A sweep's records may lack a masked field, which in a read of rows is a sign that it was renamed. */
function keyFates({ columns }: Contract, fates: ReadRequest['fates']): ReadRequest['fates'] {
  const masked = columns.flatMap((column) => (column.masked ? column.fields[0] : []));
  const decide = (fields: readonly string[]) => fates([...new Set([...fields, ...masked])], false);
  return Object.assign(decide, { hidesSome: fates.hidesSome });
}
