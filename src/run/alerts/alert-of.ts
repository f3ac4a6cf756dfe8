import type { Channel } from '../../model/operation.ts';
import type { Problem } from '../../model/problem.ts';
import type { RunRecord } from '../../model/run-record.ts';
import type { Workspace } from '../../workspace/settings.ts';
import type { Standing } from '../records/standing.ts';
import { type Concern, lastingConcerns, newsOf, subjectsOf } from './concerns.ts';
import { deliver, obstaclesOf } from './deliver.ts';
import { runMessage } from './message.ts';

const HOUR = 3_600_000;
/** The same trouble is told again after this long. Each is a little short, so that a nightly run never just misses it. */
const REMINDER_MS = { critical: 20 * HOUR, warning: 164 * HOUR };
/** After these, data has moved. A rebuild, an erasure or one shard does not show that the night has run. */
const PINGED = ['run', 'ingest', 'land', 'promote'];
const MOST_OWED = 200;

/** Sends each channel at most one message, and notes in `standing` what it has heard. Gives what could not be sent. */
export async function alertOf(workspace: Workspace, run: RunRecord, standing: Standing): Promise<Problem[]> {
  const failures = workspace.alerts.channels.map(async (channel) => {
    if (channel.kind !== 'ping') return tell(workspace, channel, run, standing);
    const isPinged = run.exitCode === 0 && PINGED.includes(run.command) && !run.shard;
    return isPinged ? (await deliver(workspace, channel)).problems : obstaclesOf(channel);
  });
  return (await Promise.all(failures)).flat();
}

async function tell(workspace: Workspace, channel: Channel, run: RunRecord, standing: Standing): Promise<Problem[]> {
  const isWanted = ({ level }: Concern) => channel.level !== 'critical' || level === 'critical';
  const isCritical = ({ level }: { level: string }) => level === 'critical';
  const subjects = subjectsOf(run).map((subject) => {
    const concerns = lastingConcerns(subject, standing.get('results', subject)).filter(isWanted);
    const { concerns: heard = [], sentAt = '' } = standing.get('told', `${channel.name} ${subject}`) ?? {};
    const isDue = ({ key, level }: Concern) =>
      !heard.some((known) => known.key === key) || Date.now() - Date.parse(sentAt) >= REMINDER_MS[level];
    const hasRecovered = heard.some(isCritical) ? !concerns.some(isCritical) : heard.length > 0 && !concerns.length;
    return { subject, concerns, heard, sentAt, isDue: concerns.some(isDue), hasRecovered };
  });
  const news = [...(standing.get('owed', channel.name) ?? []), ...newsOf(run, standing).filter(isWanted)];
  const recovered = subjects.flatMap(({ subject, hasRecovered }) => (hasRecovered ? subject : []));
  const hasToSend = news.length + recovered.length > 0 || subjects.some(({ isDue }) => isDue);

  const all = [...subjects.flatMap(({ concerns }) => concerns), ...news];
  const { sent, problems } = hasToSend
    ? await deliver(workspace, channel, runMessage(workspace.alerts.name, run, all, recovered))
    : { sent: false, problems: obstaclesOf(channel) };
  if (news.length > 0) standing.set('owed', channel.name, sent ? [] : news.slice(-MOST_OWED));
  // What has not arrived is not noted as heard, so the next run sends it.
  if (hasToSend && !sent) return problems;
  for (const { subject, concerns, heard, sentAt } of subjects) {
    if (concerns.length + heard.length === 0) continue;
    standing.set('told', `${channel.name} ${subject}`, {
      sentAt: hasToSend ? new Date().toISOString() : sentAt,
      concerns: concerns.map(({ key, level }) => ({ key, level })),
    });
  }
  return problems;
}
