import type { Command } from 'commander';
import { action } from '../action.ts';
import { withHelp } from '../help.ts';
import { table } from '../output.ts';

export function alerts(program: Command): void {
  const group = withHelp(program.command('alerts'), {
    does: 'try the channels of alerts',
    example: 'das alerts test',
  });
  withHelp(group.command('test'), {
    does: 'send a test message to each channel of das.yaml',
    details: 'It does not call the ping. See docs/operation.md#alerts.',
    json: '{channels: [{channel, sent, problems}]}',
    example: 'das alerts test',
  }).action(
    action(async ({ das, workspace }) => {
      const channels = await das.testAlerts(workspace());
      const rows = channels.map(({ channel, sent, problems }) => [
        channel,
        sent ? 'sent' : problems.length ? 'failed' : 'not called, as that would report a run',
      ]);
      const problems = channels.flatMap(({ problems }) => problems);
      return { json: { channels }, text: table(['channel', 'result'], rows), problems };
    }),
  );
}
