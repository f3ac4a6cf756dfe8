import { basename } from 'node:path';
import type {
  Alerts,
  Channel,
  EmailSettings,
  ScheduleSetting,
  Schedules,
  WebhookSettings,
  WrittenSchedule,
} from '../model/operation.ts';
import { type Problem, problem } from '../model/problem.ts';
import { PLAIN_SECRET_HELP } from './secrets.ts';
import type { Path, YamlFile } from './yaml-file.ts';

export interface WrittenOperation {
  alerts?: { name?: string; email?: EmailSettings; webhooks?: WebhookSettings[]; ping?: string } | null;
  schedules?: { timezone?: string; default?: WrittenSchedule; tiers?: Record<string, WrittenSchedule> } | null;
}

export function scheduleAt(file: YamlFile, path: Path, written?: WrittenSchedule): ScheduleSetting | undefined {
  return written ? { written, place: file.place(path) } : undefined;
}

export function readSchedules(file: YamlFile, { schedules }: WrittenOperation): Schedules {
  const tiers = Object.entries(schedules?.tiers ?? {});
  return {
    timezone: { name: schedules?.timezone || 'UTC', place: file.place(['schedules', 'timezone']) },
    default: scheduleAt(file, ['schedules', 'default'], schedules?.default),
    tiers: new Map(
      tiers.map(([name, written]) => [name, { written, place: file.place(['schedules', 'tiers', name]) }]),
    ),
  };
}

/** `unsetAt` has the path of each variable that is not set. */
export function readAlerts(
  file: YamlFile,
  root: string,
  { alerts }: WrittenOperation,
  unsetAt: Map<Problem, Path>,
): Alerts {
  const { name, email, webhooks = [], ping } = alerts ?? {};
  const at = (...steps: Path) => {
    const path = ['alerts', ...steps];
    const unset = [...unsetAt].flatMap(([one, where]) => (path.every((step, i) => step === where[i]) ? one : []));
    return { place: file.place(path), unset };
  };
  const channels: Channel[] = webhooks.map((webhook, index) => ({
    ...webhook,
    ...at('webhooks', index),
    kind: 'webhook',
    name: `webhook ${index + 1} (${webhook.format})`,
  }));
  if (email) channels.unshift({ ...email, ...at('email'), kind: 'email', name: 'email' });
  if (ping !== undefined) channels.push({ url: ping, ...at('ping'), kind: 'ping', name: 'ping' });

  // Whoever has the URL of a Slack or Teams webhook can post there.
  const secretUrls = webhooks.flatMap(({ format }, index) => (format === 'json' ? [] : [['webhooks', index, 'url']]));
  const warnings = [['email', 'password'], ...secretUrls].flatMap((path) => {
    const typed = file.document.getIn(['alerts', ...path]);
    if (typeof typed !== 'string' || !typed || typed.includes('{{')) return [];
    return problem('badSetting', `${path.at(-1)} under alerts holds a secret in plain text`, {
      place: at(...path).place,
      help: PLAIN_SECRET_HELP,
    });
  });
  return { name: (at('name').unset.length === 0 && name) || basename(root), channels, warnings };
}
