import { hostname } from 'node:os';
import { failure } from '../../model/problem.ts';
import type { Workspace } from '../../workspace/settings.ts';
import { type Delivery, deliver, obstaclesOf } from './deliver.ts';
import { clipped, type Message } from './message.ts';

export interface AlertTest extends Delivery {
  channel: string;
}

/** The ping is only looked over: to call it would tell its monitor that a night has run. */
export async function testAlerts(workspace: Workspace): Promise<AlertTest[]> {
  const { name, channels } = workspace.alerts;
  if (channels.length === 0) {
    throw failure('badSetting', 'das.yaml has no alerts', { help: 'add `email` or `webhooks` under `alerts`' });
  }
  const message: Message = {
    workspace: name,
    level: 'test',
    title: clipped(`[das test] ${name}: alerts arrive here`, 150),
    lines: [`This was sent by \`das alerts test\` on ${hostname()}. Nothing is wrong.`],
  };
  const tests = channels.map(async (channel) => {
    if (channel.kind === 'ping') return { channel: channel.name, sent: false, problems: obstaclesOf(channel) };
    return { channel: channel.name, ...(await deliver(workspace, channel, message)) };
  });
  return Promise.all(tests);
}
