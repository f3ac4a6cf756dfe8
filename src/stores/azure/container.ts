import type * as Azure from '@azure/storage-blob';
import { failure } from '../../model/problem.ts';
import type { StoreContext } from '../../model/store.ts';
import { given, splitBucketUrl } from '../bucket.ts';
import { type Connections, serverUrl } from '../connections.ts';
import { principal } from './principal.ts';

/** Retries are ours, as only we can tell whose write a repeated one has met. */
const OPTIONS = { retryOptions: { maxTries: 1 } };
const LOGINS = [
  'azure_storage_connection_string',
  'azure_storage_account_key',
  'azure_storage_sas_token',
  'azure_client_id',
];
const OTHER_VARIABLES: Record<string, string> = {
  azure_storage_account_name: 'AZURE_STORAGE_ACCOUNT',
  azure_storage_account_key: 'AZURE_STORAGE_KEY',
};

/** A login under credentials wins whole over the environment's. ADLS Gen2 and OneLake answer at their Blob address too. */
export function containerOf(
  sdk: typeof Azure,
  context: StoreContext,
  http: Connections,
  secrets: Set<string>,
): Azure.ContainerClient {
  const { credentials, environment, role } = context;
  const { bucket, host } = splitBucketUrl(context);
  const variable = (name: string) => given(environment, name.toUpperCase(), OTHER_VARIABLES[name] ?? '');
  const setting = (name: string) => given(credentials, name) ?? variable(name);
  const login = given(credentials, ...LOGINS) ? (name: string) => given(credentials, name) : variable;
  const [connection, key, sas, clientId] = LOGINS.map(login);
  const embedded = Array.from(`${connection};${sas}`.matchAll(/(?:AccountKey|\bsig)=([^;&]+)/gi), ([, value]) => value);
  for (const secret of [connection, key, sas, ...embedded]) secrets.add(secret ?? '');

  const named = host?.split('.', 1)[0];
  if (connection) {
    const service = fromConnectionString(sdk, connection, role);
    if (!named || named === service.accountName) return service.getContainerClient(bucket);
    throw failure('badSetting', `the URL of ${role} names the account ${named}, and the connection string another`);
  }
  const account = named ?? setting('azure_storage_account_name');
  const credential = key
    ? new sdk.StorageSharedKeyCredential(account ?? '', key)
    : !sas && clientId
      ? principal(clientId, setting, environment, http, secrets)
      : undefined;
  if (!account || !/^[\w-]+$/.test(account) || !(credential || sas)) {
    throw failure('missingVariable', `${role} needs a storage account and a login`, {
      help: 'set AZURE_STORAGE_CONNECTION_STRING; or AZURE_STORAGE_ACCOUNT_NAME with AZURE_STORAGE_ACCOUNT_KEY, with AZURE_STORAGE_SAS_TOKEN, or with AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET',
    });
  }
  const server = setting('azure_account_host') ?? (host?.includes('.') ? host : `${account}.blob.core.windows.net`);
  const address = serverUrl(
    server.replace(/^(?!\w+:\/\/)/, 'https://').replace('.dfs.', '.blob.'),
    'azure_account_host',
  );
  const query = credential ? '' : `?${sas?.replace(/^\?/, '')}`;
  return new sdk.BlobServiceClient(address.href + query, credential, OPTIONS).getContainerClient(bucket);
}

function fromConnectionString(sdk: typeof Azure, connection: string, role: string): Azure.BlobServiceClient {
  try {
    return sdk.BlobServiceClient.fromConnectionString(connection, OPTIONS);
  } catch {
    throw failure('badSetting', `the connection string of ${role} cannot be read`, {
      help: "copy it whole from the storage account's access keys",
    });
  }
}
