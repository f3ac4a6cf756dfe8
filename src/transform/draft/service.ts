import { failure, messageOf, stopIfAborted } from '../../model/problem.ts';
import type { SourceContext } from '../../model/source.ts';
import { isSuccess } from '../../sources/http/message.ts';
import { patient } from '../../sources/http/retry.ts';
import { Transport } from '../../sources/http/transport.ts';
import { redactor } from '../../workspace/secrets.ts';
import { SETTINGS_FILE, type Workspace } from '../../workspace/settings.ts';
import { type Conversation, PROVIDERS } from './providers.ts';

/** Half a query may still be one that binds. */
const CUT_SHORT =
  /^(length|max_tokens|model_context_window_exceeded|content_filter|refusal|safety|recitation|language|blocklist|prohibited_content|spii|other)$/i;

const badSetting = (message: string, help: string) => failure('badSetting', message, { place: SETTINGS_FILE, help });

function settingsOf({ llm, environment }: Workspace) {
  if (!llm) throw badSetting('no language model is set up', 'add llm: { provider: anthropic, model: <its name> }');
  const provider = PROVIDERS[llm.provider];
  const [base, variable] = [llm.base_url ?? provider.url ?? '', llm.api_key_env ?? provider.variable];
  if (/\{\{/.test(base + llm.model))
    throw badSetting('a variable under llm is not set', 'set it in .env or in the environment');
  const url = URL.canParse(base) ? new URL(base) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password)
    throw badSetting(
      'llm.base_url must be an http:// or https:// URL with no login in it',
      'write it like http://localhost:11434/v1',
    );
  // What stands there may be the key itself, so it is not repeated.
  if (variable !== undefined && !/^[A-Z_][A-Z\d_]*$/.test(variable))
    throw badSetting(
      'llm.api_key_env must be the name of a variable',
      'write it like OPENAI_API_KEY, and put the key in .env',
    );
  const key = variable && environment[variable]?.trim();
  if (variable && !key)
    throw failure('missingVariable', `${variable} is not set`, { help: 'set it in .env or in the environment' });
  return { protocol: provider.protocol, model: llm.model, url, key };
}

/** The configured language model. No redirect is followed, so the key goes to one address only. */
export function openService(workspace: Workspace, signal?: AbortSignal) {
  const { protocol, model, url: base, key } = settingsOf(workspace);
  const redact = redactor(key ? [key] : []);
  const settings = { type: 'openapi', endpoint: base.href, retries: 2, max_response_mb: 4 } as const;
  const context: SourceContext = {
    name: 'llm',
    settings,
    root: workspace.root,
    environment: workspace.environment,
    redact,
    contracts: () => [],
  };
  const transport = new Transport(context);
  const exchange = patient((request) => transport.exchange(request), settings);
  const failed = (what: string, said = '') =>
    failure('draftFailed', redact(`${base.origin} ${what}`), {
      details: said ? [`it said: ${redact(said).replace(/\s+/g, ' ').slice(0, 300)}`] : undefined,
      help: `check llm in ${SETTINGS_FILE} and its key, or try again later`,
    });

  async function ask(conversation: Conversation): Promise<string> {
    const { path, body } = protocol.request(model, conversation);
    const url = new URL(base);
    url.pathname = `${base.pathname.replace(/\/+$/, '')}/${path}`;
    const headers = { 'content-type': 'application/json', ...(key ? protocol.headers(key) : {}) };
    const response = await exchange({ url, method: 'POST', headers, body: JSON.stringify(body), signal }).catch(
      (error) => {
        stopIfAborted(signal);
        throw failed(`cannot be reached: ${messageOf(error)}`);
      },
    );
    const said = response.body.toString();
    if (!isSuccess(response)) throw failed(`answered ${response.status}`, said);
    let found: ReturnType<typeof protocol.read>;
    try {
      found = protocol.read(JSON.parse(said));
    } catch {
      throw failed('did not answer in JSON', said);
    }
    const { text, end = '' } = found;
    if (CUT_SHORT.test(end)) throw failed(`cut its answer short: ${end}`);
    if (typeof text !== 'string' || !text.trim()) throw failed('gave no text', said);
    return redact(text);
  }
  return { ask, close: () => transport.close() };
}
