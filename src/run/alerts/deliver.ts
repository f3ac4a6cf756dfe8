import { setTimeout as sleep } from 'node:timers/promises';
import type { Channel } from '../../model/operation.ts';
import { messageOf, type Problem, problem, systemCode } from '../../model/problem.ts';
import { redactor } from '../../workspace/secrets.ts';
import type { Workspace } from '../../workspace/settings.ts';
import type { Message } from './message.ts';

const TIMEOUT_MS = 15_000;
const RETRY_MS = 1000;

/** What is wrong with a channel's settings. Each run says so, and not only the first that has something to send. */
export function obstaclesOf(channel: Channel): Problem[] {
  const lead = `alerts cannot use the ${channel.name}`;
  if (channel.unset.length > 0) return channel.unset.map((one) => ({ ...one, message: `${lead}: ${one.message}` }));
  const fault = faultOf(channel);
  return fault ? [problem('badSetting', `${lead}: ${fault}`, { place: channel.place })] : [];
}

function faultOf(channel: Channel): string | undefined {
  if (channel.kind === 'email') {
    const empty = (['host', 'from', 'to'] as const).find((key) => !String(channel[key]).trim());
    if (empty) return `its ${empty} is empty`;
    if (channel.username && !channel.password) return 'it has a username and no password';
    return /^\d{1,5}$/.test(String(channel.port ?? 0)) ? undefined : 'its port is not a number';
  }
  if (!channel.url) return 'its URL is empty';
  if (!/^https?:\/\//i.test(channel.url) || !URL.canParse(channel.url)) return 'it needs an http:// or https:// URL';
  return new URL(channel.url).username ? 'its URL holds a login, which belongs in an Authorization header' : undefined;
}

export interface Delivery {
  /** To someone, at least. */
  sent: boolean;
  problems: Problem[];
}

/** Never throws. A ping has no message. */
export async function deliver(workspace: Workspace, channel: Channel, message?: Message): Promise<Delivery> {
  const obstacles = obstaclesOf(channel);
  if (obstacles.length > 0) return { sent: false, problems: obstacles };
  const failed = (text: string) => {
    const help = 'correct it, then try it with `das alerts test`';
    return [problem('alertFailed', `the ${channel.name} was not sent${text}`, { place: channel.place, help })];
  };
  const send = async () =>
    channel.kind === 'email'
      ? message && (await import('./email.ts')).sendEmail(channel, message, TIMEOUT_MS)
      : (await import('./webhook.ts')).callWebhook(workspace, channel, message, TIMEOUT_MS);
  try {
    const refused = await send().catch((error) =>
      mayRetry(error) ? sleep(RETRY_MS).then(send) : Promise.reject(error),
    );
    return {
      sent: true,
      problems: refused?.length ? failed(` to ${refused.join(', ')}: the server refused that`) : [],
    };
  } catch (error) {
    return { sent: false, problems: failed(`: ${redactor(secretsOf(channel))(messageOf(error))}`) };
  }
}

/** Only where the server has said "later", or has hung up. After a timeout the message may have arrived. */
function mayRetry(error: { isTransient?: boolean; responseCode?: number }): boolean {
  const isLater = error.isTransient || String(error.responseCode).startsWith('4');
  return isLater || ['ECONNRESET', 'UND_ERR_SOCKET', 'EAI_AGAIN'].includes(systemCode(error) ?? '');
}

function secretsOf(channel: Channel): string[] {
  if (channel.kind === 'email') return [channel.password ?? '', `\0${channel.username}\0${channel.password}`];
  return [channel.url, ...Object.values((channel.kind === 'webhook' && channel.headers) || {})];
}
