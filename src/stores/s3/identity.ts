import { failure } from '../../model/problem.ts';
import type { StoreContext } from '../../model/store.ts';
import { given } from '../bucket.ts';
import { type Connections, readTokenFile, renewing, serverUrl } from '../connections.ts';
import { textAt, xmlOf } from './answers.ts';

export interface Keys {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

const NAMES = ['aws_access_key_id', 'aws_secret_access_key', 'aws_session_token'];

export const awsDomain = (region: string) => `${region}.amazonaws.com${region.startsWith('cn-') ? '.cn' : ''}`;

/** Keys from the settings, else from the environment, else for a web identity. The three never mix. */
export function identity(
  { credentials, environment, role }: StoreContext,
  { postForm }: Connections,
  region: string,
  secrets: Set<string>,
): (signal: AbortSignal) => Promise<Keys> {
  const hidden = (keys: Keys) => {
    for (const secret of [keys.secretAccessKey, keys.sessionToken ?? '']) secrets.add(secret);
    return keys;
  };
  const [accessKeyId, secretAccessKey, sessionToken] = given(credentials, ...NAMES)
    ? NAMES.map((name) => given(credentials, name))
    : NAMES.map((name) => given(environment, name.toUpperCase()));
  if (accessKeyId && secretAccessKey) {
    const keys = hidden({ accessKeyId, secretAccessKey, sessionToken });
    return async () => keys;
  }

  const [tokenFile, arn] = [given(environment, 'AWS_WEB_IDENTITY_TOKEN_FILE'), given(environment, 'AWS_ROLE_ARN')];
  if (accessKeyId || secretAccessKey || !tokenFile || !arn) {
    throw failure('missingVariable', `${role} needs an access key and its secret`, {
      help: 'set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or aws_access_key_id and aws_secret_access_key under credentials',
    });
  }
  const own = given(environment, 'AWS_ENDPOINT_URL_STS', 'AWS_ENDPOINT_URL');
  const service = serverUrl(own ?? `https://sts.${awsDomain(region)}`, 'AWS_ENDPOINT_URL_STS');
  return renewing(async (signal) => {
    const token = await readTokenFile(tokenFile);
    secrets.add(token);
    const form = {
      Action: 'AssumeRoleWithWebIdentity',
      Version: '2011-06-15',
      RoleArn: arn,
      RoleSessionName: given(environment, 'AWS_ROLE_SESSION_NAME') ?? 'das',
      WebIdentityToken: token,
    };
    const assumed = await xmlOf(await postForm(service, form, signal), 'AssumeRoleWithWebIdentityResponse');
    const granted = (name: string) => textAt(assumed, 'AssumeRoleWithWebIdentityResult', 'Credentials', name);
    const keys = hidden({
      accessKeyId: granted('AccessKeyId'),
      secretAccessKey: granted('SecretAccessKey'),
      sessionToken: granted('SessionToken'),
    });
    return { ...keys, expires: Date.parse(granted('Expiration')) };
  });
}
