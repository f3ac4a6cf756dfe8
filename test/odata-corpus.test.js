import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { validate } from '../src/index.ts';
import { CORPUS, corpusFiles } from './support/corpus.js';
import { reply, serve } from './support/http-server.js';
import { ordersMetadata } from './support/odata-service.js';
import { odcsErrors } from './support/odcs.js';
import { project } from './support/project.js';

const document = (name) => readFileSync(`${CORPUS}/odata/${name}.xml`);
const declared = (version, key, properties) => () =>
  ordersMetadata({ version, key: [key], properties: { [key]: 'String', ...properties } });

/** Some of the foreign keys of one contract in each document that has any, as `from to`. */
const RELATIONSHIPS = {
  'northwind-v2.xml': ['order_details', ['order_id orders.order_id', 'product_id products.product_id']],
  'northwind-v4.xml': ['employees', ['reports_to employees.employee_id']],
  'business-central.xml': ['customers', ['currency_id currencies.id', 'payment_terms_id payment_terms.id']],
  'sap-business-one.xml': ['orders', ['card_code business_partners.card_code']],
};

/** Each page's `$metadata`, its set, some columns, and what they must hold in its first row. */
const PAGES = {
  'v2-northwind-customers.json': [
    () => document('northwind-v2'),
    'Customers',
    'customer_id, region, city',
    ['ALFKI', null, 'Berlin'],
  ],
  'v2-sap-tickets.json': [
    declared(2, 'Ticket', {
      TicketUUID: 'Guid',
      CreationDate: 'DateTime sap:display-format="Date"',
      CreationTime: 'Time',
      TicketType: 'String',
    }),
    'Orders',
    'ticket, ticket_uuid::VARCHAR, creation_date::VARCHAR, creation_time::VARCHAR, ticket_type',
    ['1', '34c6020a-aaaa-1111-2222-af75a376b0f9', '2017-10-04', '14:06:40', ''],
  ],
  'v2-olingo-rooms-expanded.json': [
    declared(2, 'Id', { Seats: 'Int16', nr_Employees: 'Collection(Shop.Employee)' }),
    'Orders',
    "id, seats, nr_employees->>'$[0].Location', nr_employees->>'$[0].ne_Team'",
    [
      '1',
      1,
      '{"City":{"PostalCode":"69124","CityName":"Heidelberg"},"Country":"Germany"}',
      '{"Id":"1","Name":"Team 1","isScrumTeam":false}',
    ],
  ],
  'v4-trippin-people.json': [
    () => document('trippin-v4'),
    'People',
    "user_name, gender, features, address_info->>'$[0].City.Name', home_address",
    ['russellwhyte', 'Male', ['Feature1', 'Feature2'], 'Boise', null],
  ],
  'v4-trippin-nextlink.json': [
    () => document('trippin-v4'),
    'People',
    'user_name, last_name',
    ['keithpinckney', 'Pinckney'],
  ],
  'v4-business-central-customers.json': [
    declared(4, 'no', { id: 'Guid', postCode: 'String', shipToAddresses: 'Collection(Shop.Address)' }),
    'Orders',
    "id::VARCHAR, post_code, ship_to_addresses->>'$[0].code', ship_to_addresses LIKE '%etag%'",
    ['f8fbb2d5-f683-f011-a6f5-000d3a4b6d9d', '00-001', '196238', false],
  ],
};

describe.skipIf(!CORPUS)('public OData documents (needs DAS_CORPUS)', () => {
  test.each(corpusFiles('odata'))('$file gives $entitySets valid contracts', async ({ path, entitySets }) => {
    const shop = project({ url: 'https://erp.invalid/svc', type: 'odata' });
    const results = await shop.bootstrap({ spec: path });
    expect(results.filter(({ outcome, key }) => outcome === 'written' && key.length > 0)).toHaveLength(entitySets);
    expect(results.flatMap(({ file }) => odcsErrors(shop.read(file)))).toEqual([]);
    expect(await validate(shop.workspace())).toMatchObject({ contracts: entitySets, problems: [] });
    const [table, expected] = RELATIONSHIPS[basename(path)] ?? [];
    if (!table) return;
    const { relationships } = parse(shop.read(`contracts/shop/${table}.odcs.yaml`)).schema[0];
    expect(relationships.map(({ from, to }) => `${from.split('.')[1]} ${to}`)).toEqual(
      expect.arrayContaining(expected),
    );
  });

  test.each(corpusFiles('odata-responses'))('$file promotes', async ({ path, rows }) => {
    const [metadata, set, columns, first] = PAGES[basename(path)];
    // The page is served as it was recorded, except that its links lead here, and its next page is empty.
    const { url } = await serve((request) => {
      if (request.path.endsWith('$metadata')) return reply(200, metadata());
      return request.query.$skiptoken
        ? { value: [] }
        : reply(200, readFileSync(path, 'utf8').replace(/https?:\/\/[^/"]+/g, url));
    });
    const shop = project({ url, type: 'odata' });
    await shop.bootstrap({ include: [set] });
    const { problems, counts, resources } = await shop.ingest();
    expect([problems, counts.new]).toEqual([[], rows]);
    expect(resources[0].notices.join()).not.toMatch(/__metadata|@odata|nr_Building|CustomerDemographics/);
    expect(await shop.sql(`SELECT ${columns} FROM das_shop.${set}__current ORDER BY 1 LIMIT 1`)).toEqual([first]);
  });
});
