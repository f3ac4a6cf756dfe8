import type { StoreContext } from '../../model/store.ts';
import { given, Refusal } from '../bucket.ts';
import { type Connections, readTokenFile, renewing, serverUrl } from '../connections.ts';

interface Granted {
  access_token?: string;
  expires_in?: number;
  error?: string;
  error_description?: string;
}

/** Tokens from Entra ID for a service principal, by its secret or by a workload identity. Undefined if it has neither. */
export function principal(
  clientId: string,
  setting: (name: string) => string | undefined,
  environment: StoreContext['environment'],
  { postForm }: Connections,
  secrets: Set<string>,
) {
  const [tenant, secret] = [setting('azure_tenant_id'), setting('azure_client_secret')];
  const tokenFile = given(environment, 'AZURE_FEDERATED_TOKEN_FILE');
  if (!tenant || !(secret || tokenFile)) return undefined;
  const authority = given(environment, 'AZURE_AUTHORITY_HOST') ?? 'https://login.microsoftonline.com';
  const url = new URL(`/${encodeURIComponent(tenant)}/oauth2/v2.0/token`, serverUrl(authority, 'AZURE_AUTHORITY_HOST'));

  const grant = renewing(async (signal) => {
    const proof = secret ?? (await readTokenFile(tokenFile ?? ''));
    secrets.add(proof);
    const form: Record<string, string> = secret
      ? { client_secret: proof }
      : { client_assertion: proof, client_assertion_type: 'urn:ietf:params:oauth:client-assertion-type:jwt-bearer' };
    const asked = {
      grant_type: 'client_credentials',
      client_id: clientId,
      scope: 'https://storage.azure.com/.default',
    };
    const { statusCode, body } = await postForm(url, { ...asked, ...form }, signal);
    const granted = (await body.json().catch(() => ({}))) as Granted;
    if (!granted.access_token) throw new Refusal(statusCode, granted.error ?? '', granted.error_description);
    secrets.add(granted.access_token);
    return { token: granted.access_token, expires: Date.now() + Number(granted.expires_in ?? 0) * 1000 };
  });
  return {
    async getToken() {
      const { token, expires } = await grant(AbortSignal.timeout(30_000));
      return { token, expiresOnTimestamp: expires };
    },
  };
}
