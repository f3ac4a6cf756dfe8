import type { Problem } from './problem.ts';

/** A cron expression, the name of a tier, or `manual`. */
export type WrittenSchedule = string | { cron: string; timezone?: string };

export interface ScheduleSetting {
  written: WrittenSchedule;
  /** `file:line` */
  place: string;
}

export interface Schedules {
  timezone: { name: string; place: string };
  default?: ScheduleSetting;
  tiers: Map<string, ScheduleSetting>;
}

export interface EmailSettings {
  host: string;
  port?: number | string;
  tls?: 'starttls' | 'implicit' | 'none';
  username?: string;
  password?: string;
  from: string;
  to: string | string[];
}

export interface WebhookSettings {
  url: string;
  format: 'json' | 'slack' | 'teams';
  headers?: Record<string, string>;
}

/** Where alerts go, or the ping. */
export type Channel = {
  /** Holds no secret, as a URL would. */
  name: string;
  level?: 'warning' | 'critical';
  place: string;
  /** They stop this channel, and never a run. */
  unset: Problem[];
} & (({ kind: 'email' } & EmailSettings) | ({ kind: 'webhook' } & WebhookSettings) | { kind: 'ping'; url: string });

export interface Alerts {
  /** Of the workspace. */
  name: string;
  channels: Channel[];
  /** About secrets in plain text. */
  warnings: Problem[];
}
