import {
  ANNOTATIONS,
  ANYTHING,
  choice,
  Grammar,
  type Keys,
  listOf,
  NUMBER,
  named,
  RELEASES,
  type Release,
  type Rule,
  SCALAR,
  TEXT,
  texts,
  when,
} from './grammar.ts';
import { qualityRule } from './quality.ts';
import { server } from './servers.ts';
import { property, table } from './tables.ts';

export const STATUSES = ['proposed', 'draft', 'active', 'deprecated', 'retired'];
const customProperties = named('customProperties');

function team(odcs: Grammar): Rule {
  const isRecent = odcs.isFrom('v3.1.0');
  const name = odcs.isFrom('v3.0.2') ? TEXT : ANYTHING;
  const member = {
    ...odcs.id,
    ...texts('username role dateIn dateOut replacedByUsername'),
    ...{ name, description: name },
    ...odcs.from('v3.1.0', ANNOTATIONS),
  };
  const members = listOf(odcs.map(member, isRecent ? 'username' : ''));
  if (!isRecent) return members;
  return when(
    { type: 'array' },
    members,
    odcs.map({ ...odcs.id, ...ANNOTATIONS, ...texts('name description'), members }),
  );
}

function context(odcs: Grammar): Rule {
  const statements = (needed: string, others = '') =>
    listOf(odcs.map({ ...ANNOTATIONS, ...texts(`id ${needed} ${others}`) }, needed));
  const keys = {
    instructions: TEXT,
    verifiedStatements: statements('question', 'answer'),
    constraints: statements('constraint'),
  };
  return { ...odcs.map(keys), type: ['string', 'object'] };
}

function definitions(odcs: Grammar): Keys {
  const isRecent = odcs.isFrom('v3.1.0');
  const described = { ...odcs.id, ...odcs.from('v3.1.0', texts('description')) };
  const role = {
    ...odcs.id,
    ...texts('role description access firstLevelApprovers secondLevelApprovers'),
    customProperties: odcs.isFrom('v3.0.2') ? customProperties : ANYTHING,
  };
  return {
    definitions: listOf(odcs.map({ ...described, ...texts('url type') }, 'url type')),
    customProperties: listOf(
      odcs.map({ ...described, property: TEXT, value: ANYTHING }, isRecent ? 'property value' : ''),
    ),
    role: odcs.map(role, 'role'),
    qualityRule: qualityRule(odcs),
    table: table(odcs),
    column: property(odcs, false),
    item: property(odcs, true),
    context: context(odcs),
  };
}

/** One release of the Open Data Contract Standard, as a JSON Schema. With `closesAll`, no map takes unknown keys. */
export function odcsSchema(release: Release, closesAll = false): Rule & { definitions: Keys } {
  const odcs = new Grammar(release, closesAll);
  const links = { authoritativeDefinitions: named('definitions') };
  const channel = {
    ...odcs.id,
    ...texts('channel url description tool scope invitationUrl'),
    ...odcs.from('v3.1.0', { customProperties }),
  };
  const promise = {
    ...odcs.id,
    ...texts('property unit element driver'),
    ...{ value: SCALAR, valueExt: SCALAR },
    ...odcs.from('v3.1.0', texts('description scheduler schedule')),
  };
  const description = { ...texts('usage purpose limitations'), ...odcs.from('v3.0.1', { ...links, customProperties }) };
  const keys = {
    apiVersion: {
      ...TEXT,
      pattern: '^v(3\\.\\d+\\.\\d+|2\\.2\\.[012])$',
      description: 'The release of ODCS, as in v3.1.0.',
      examples: RELEASES,
    },
    kind: choice('DataContract'),
    version: { ...TEXT, description: 'A breaking edit needs a higher first number.' },
    status: { ...TEXT, description: 'A retired contract is no longer read, and keeps its table.', examples: STATUSES },
    ...texts('id name tenant domain dataProduct slaDefaultElement contractCreatedTs'),
    description: odcs.map(description, '', false),
    schema: listOf(named('table')),
    servers: listOf(server(odcs)),
    team: team(odcs),
    roles: listOf(named('role')),
    support: listOf(odcs.map(channel, odcs.isFrom('v3.1.0') ? 'channel' : 'channel url')),
    price: odcs.map({ ...odcs.id, ...texts('priceCurrency priceUnit'), priceAmount: NUMBER }),
    slaProperties: listOf(odcs.map(promise, 'property value')),
    ...ANNOTATIONS,
    ...odcs.from('v3.2.0', { context: named('context') }),
  };
  const required = `apiVersion kind id version ${odcs.isFrom('v3.2.0') ? '' : 'status'}`;
  return { ...odcs.map(keys, required, true), definitions: definitions(odcs) };
}
