import { variablePrefix } from '../../../model/names.ts';
import { messageOf, systemCode } from '../../../model/problem.ts';
import { isNetworkFault } from '../network.ts';

/** By number, since MariaDB and the driver give some numbers different names. */
const FULL = { tooManyConnections: 1040, tooManyForAnyUser: 1203, tooManyForThisUser: 1226 };
const PASSING = {
  ...FULL,
  shuttingDown: 1053,
  lockWaitTimeout: 1205,
  deadlock: 1213,
  killedQuery: 1317,
  tableRebuilt: 1412,
  killedConnection: 1927,
  killedSession: 3169,
  idleTooLong: 4031,
};

const numberOf = (error: unknown) => (error instanceof Error && 'errno' in error ? Number(error.errno) : 0);

export const isFull = (error: unknown) => Object.values(FULL).includes(numberOf(error));

export function isTransient(error: unknown): boolean {
  const isLost = systemCode(error) === 'PROTOCOL_CONNECTION_LOST';
  return isLost || isNetworkFault(error) || Object.values(PASSING).includes(numberOf(error));
}

export function connectHelp(error: unknown, source: string): string | undefined {
  const prefix = variablePrefix(source);
  if (/certificate|secure|\bSSL\b|\bTLS\b/i.test(messageOf(error)))
    return "check ssl_mode and ssl_ca in the source's endpoint";
  if ([1044, 1049].includes(numberOf(error))) return "check the database's name in the endpoint, and the user's grants";
  if ([1045, 1698].includes(numberOf(error))) return `check the login in .env: ${prefix}USERNAME and ${prefix}PASSWORD`;
  return undefined;
}

const READ_HELP: [number[], string][] = [
  [[1142, 1143], 'grant SELECT to the user, or set status: retired in the contract'],
  [[1356, 1449], 'repair the view, or set status: retired in its contract'],
  [[1792], 'das only reads: take what writes or locks out of the query or filter'],
  [[1969, 3024], "raise the user's limit on a statement's time, or set smaller das.slices"],
  [[1054, 1060, 1064, 1146, 1305], "check the contract's query or das.filter; they use the source's own names and SQL"],
];

export function readHelp(error: unknown): string | undefined {
  return READ_HELP.find(([numbers]) => numbers.includes(numberOf(error)))?.[1];
}
