import { resolve } from 'node:path';
import {
  type Db,
  MongoClient,
  MongoError,
  MongoNetworkError,
  MongoParseError,
  MongoServerSelectionError,
} from 'mongodb';
import { DasError, failure, messageOf, stopIfAborted } from '../../model/problem.ts';
import type { ServerContext } from '../../model/source.ts';

export const DEFAULT_CONNECTIONS = 2;
const FILE_OPTIONS = ['tlsCAFile', 'tlsCertificateKeyFile', 'tlsCRLFile'];
/** The URL's own settings win over these. */
const DEFAULTS = { appName: 'das', serverSelectionTimeoutMS: 10_000, socketTimeoutMS: 600_000 };
/** The server's codes for a cursor that was lost or killed, and for a shutdown or an election. */
const PASSING_CODES = [6, 7, 43, 89, 91, 189, 237, 9001, 10_107, 11_600, 11_601, 11_602, 13_435, 13_436];
const LOGIN_CODES = [13, 18];

export interface Connection {
  database: Db;
  origin: string;
  /** Runs work on the server, and gives the driver's errors a cause and a next step. */
  guarded<Result>(work: () => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
}

const isOutOfReach = (error: unknown) =>
  error instanceof MongoServerSelectionError || error instanceof MongoNetworkError;

export function isPassing(error: unknown): boolean {
  const cause = error instanceof DasError ? error.cause : undefined;
  return isOutOfReach(cause) || (cause instanceof MongoError && PASSING_CODES.includes(Number(cause.code)));
}

/** Contacts nothing until it is used. */
export function connection({ name, settings, root, redact, signal }: ServerContext): Connection {
  // With no login in the environment, the URL has an empty one.
  const url = settings.endpoint.replace('://:@', '://');
  const [, hosts, database, query] = /^mongodb(?:\+srv)?:\/\/(?:[^/]*@)?([^/?]+)\/([^/?]+)\??(.*)$/.exec(url) ?? [];
  if (!hosts || !database) {
    throw failure('badSetting', `${name}: the endpoint names no MongoDB database`, {
      help: 'write it like mongodb://host:27017/database',
    });
  }
  const parameters = [...new URLSearchParams(query)];
  const given = (option: string) => parameters.find(([key]) => key.toLowerCase() === option.toLowerCase())?.[1];
  // Collections are read side by side, and the cap is for them all.
  const maxPoolSize = Math.max(settings.max_connections ?? DEFAULT_CONNECTIONS, Number(given('minPoolSize') ?? 0));
  const options = Object.fromEntries([
    ...Object.entries({ ...DEFAULTS, maxPoolSize }).filter(([option]) => given(option) === undefined),
    ...FILE_OPTIONS.filter(given).map((option) => [option, resolve(root, given(option) ?? '')]),
  ]);
  let client: MongoClient;
  try {
    client = new MongoClient(url, options);
  } catch (error) {
    throw failure('badSetting', `${name}: ${redact(messageOf(error))}`, { help: "check the source's endpoint" });
  }
  const close = () => {
    signal?.removeEventListener('abort', close);
    return client.close();
  };
  signal?.addEventListener('abort', close);
  const origin = `mongodb://${hosts
    .toLowerCase()
    .split(',')
    .map((host) => host.replace(/:27017$/, ''))
    .sort()}/${database}`;

  return {
    database: client.db(),
    origin,
    close,
    async guarded(work) {
      try {
        return await work();
      } catch (error) {
        stopIfAborted(signal);
        if (
          error instanceof DasError ||
          !(error instanceof MongoError || (error instanceof Error && 'syscall' in error))
        )
          throw error;
        const kind = error instanceof MongoParseError ? 'badSetting' : 'sourceFailed';
        throw failure(kind, `${origin}: ${redact(messageOf(error))}`, { help: helpFor(error) }, error);
      }
    },
  };
}

function helpFor(error: Error): string {
  if (error instanceof MongoError && LOGIN_CODES.includes(Number(error.code)))
    return 'check the login and its rights; a user of another database needs ?authSource=admin in the URL';
  return isOutOfReach(error)
    ? 'check the host, the port and the TLS settings, then run the same command again'
    : 'remove the cause, then run the same command again';
}
