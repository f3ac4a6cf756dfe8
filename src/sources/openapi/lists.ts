import type { Contract } from '../../model/contract.ts';
import type { Endpoint } from '../../model/endpoint.ts';
import { inLanes } from '../../model/lanes.ts';
import { failure } from '../../model/problem.ts';
import type { SourceContext } from '../../model/source.ts';
import type { HttpClient } from '../http/client.ts';
import { readConfirmed } from '../http/confirm.ts';
import { connectionsOf } from '../http/pace.ts';
import type { Query } from '../http/query.ts';
import type { JsonPage } from '../records/json-page.ts';
import { cursorControls } from './cursor.ts';
import { type Asking, filterQuery } from './endpoint-request.ts';
import { firstPageNumber } from './first-page.ts';
import { isPositional, Pager, pagingHelp } from './pager.ts';
import { contextOf, endpointOf, parentOf } from './parent.ts';

const NOT_FOUND = [404];

type Values = Record<string, string>;

export interface Service {
  client: HttpClient;
  context: SourceContext;
}

export interface Reading {
  /** Only what has changed since then. */
  watermark?: string;
  query?: Query;
  /** Called for one page at a time. */
  write(records: JsonPage, context: Values, isFirstPass: boolean): Promise<void> | void;
}

/** Reads all of a resource: its one list, or a list for each record of its parent. */
export async function readLists(
  service: Service,
  contract: Contract,
  reading: Reading,
): Promise<{ unconfirmed?: true }> {
  const { client, context } = service;
  const outcome: { unconfirmed?: true } = {};
  let endpoint: Endpoint = endpointOf(contract);
  const { parent } = endpoint;
  const query = { ...filterQuery(contract.filter), ...reading.query };
  const controls = cursorControls(contract, reading.watermark);
  let writing: Promise<void> = Promise.resolve();

  /** False if the server has no such list. */
  const readList = async (values: Values, absent?: number[]) => {
    const asking: Asking = { values, query, controls };
    const { pagination } = endpoint;
    if (pagination?.type === 'page' && pagination.first === undefined) {
      const first = await firstPageNumber(client, endpoint, pagination.param, asking);
      if (first !== undefined) endpoint = { ...endpoint, pagination: { ...pagination, first } };
    }
    let exists = false;
    const listed = await readConfirmed(client, {
      async *scan() {
        for await (const page of new Pager(client, endpoint, asking).scan(absent)) {
          exists = true;
          yield page;
        }
      },
      write: ({ records }, isFirstPass) =>
        (writing = writing.then(() => reading.write(records, contextOf(contract, records, values), isFirstPass))),
      key: contract.key,
      isStable: pagination?.stable,
      isPositional: isPositional(pagination),
      help: pagingHelp(pagination),
    });
    Object.assign(outcome, listed);
    return exists;
  };
  if (!parent) return readList({}).then(() => outcome);

  const parents = await parentValues(service, contract);
  const lacking: string[] = [];
  await inLanes(connectionsOf(context.settings), parents.all, async (values) => {
    if (!(await readList(JSON.parse(values), NOT_FOUND))) lacking.push(values);
  });
  // A parent that was deleted meanwhile has no children. For any other, a 404 may hide some.
  const { all: still } =
    lacking.length > 0 && parent.on_404 !== 'empty' ? await parentValues(service, contract) : { all: new Set() };
  const unexplained = lacking.filter((values) => still.has(values)).length;
  if (unexplained > 0) {
    throw failure(
      'sourceFailed',
      `${endpoint.path} answered 404 Not Found for ${unexplained} of the records of ${parent.resource}`,
      {
        place: contract.file,
        help: 'check the path; if that is how the service says "none", set on_404: empty under parent',
      },
    );
  }
  return { ...parents.outcome, ...outcome };
}

/** The distinct values that the parent's records give for the placeholders, each as JSON. It is read whole and live. */
async function parentValues(service: Service, child: Contract) {
  const { contract, fields } = parentOf(child, service.context.contracts());
  const all = new Set<string>();
  const unseen = new Set(fields.map(({ field }) => field));
  let rows = 0;
  const outcome = await readLists(service, contract, {
    write(records, inherited) {
      rows += records.count;
      for (let index = 0; index < records.count; index++) {
        const pairs = fields.map(({ name, field }) => {
          const value = inherited[field] ?? records.field(index, field);
          if (value !== undefined) unseen.delete(field);
          return [name, value ?? undefined];
        });
        if (pairs.every(([, value]) => value !== undefined)) all.add(JSON.stringify(Object.fromEntries(pairs)));
      }
    },
  });
  if (rows > 0 && unseen.size > 0) {
    throw failure('sourceFailed', `no record of ${contract.id} has the field ${[...unseen].join(' or ')}`, {
      place: child.file,
      help: 'check params under parent in das.endpoint',
    });
  }
  return { all, outcome };
}
