import { grouped } from '../model/names.ts';
import type { ProgressEvent } from '../model/progress.ts';
import { jsonLine, type LogFormat } from './log.ts';
import { printable } from './output.ts';

const BAR_WIDTH = 24;
const REDRAW_MS = 100;
/** In a log, a step is mentioned when it starts, and then only if it lasts. */
const LOG_MS = 10_000;

type Step = Exclude<ProgressEvent, { type: 'wait' | 'idle' }>;

const DOING = {
  describe: 'describing',
  compare: 'comparing',
  erase: 'erasing',
  publish: 'publishing',
  purge: 'purging the warehouse',
};

function describe(event: Step): string {
  if (!('rows' in event)) return `${event.resource}: ${DOING[event.type]}`;
  if (event.type === 'transform')
    return `${event.resource}: building${event.rows ? `, ${grouped(event.rows)} rows` : ''}`;
  const step = event.type === 'land' ? 'landing' : `promoting load ${event.load}`;
  return `${event.resource}: ${step}, ${grouped(event.rows)} rows`;
}

function bar(share: number): string {
  const filled = Math.round(share * BAR_WIDTH);
  return `[${'#'.repeat(filled).padEnd(BAR_WIDTH, '.')}] ${String(Math.round(share * 100)).padStart(3)}% `;
}

/** A bar on a terminal, and plain lines elsewhere. */
export function progressDisplay(stream: NodeJS.WriteStream, format?: LogFormat) {
  const say = (event: ProgressEvent, message: string) => {
    const { type, ...fields } = event;
    stream.write(`${format === 'json' ? jsonLine('info', type, { ...fields, message }) : printable(message)}\n`);
  };
  /** Resources overlap, so each step has its own time. */
  const loggedAt = new Map<string, number>();
  let drawnAt = 0;
  const clear = () => void (drawnAt && stream.write('\r\x1b[K'));
  const draw = (event: Step) => {
    if (Date.now() - drawnAt < REDRAW_MS && event.type === 'land') return;
    drawnAt = Date.now();
    const line =
      (event.type === 'land' && event.progress !== undefined ? bar(event.progress) : '') + printable(describe(event));
    stream.write(`\r${line.slice(0, (stream.columns || 80) - 1)}\x1b[K`);
  };
  const log = (event: Step) => {
    const step = `${event.type} ${event.resource} ${event.type === 'promote' ? event.load : ''}`;
    const last = loggedAt.get(step);
    if (last && Date.now() - last < LOG_MS) return;
    loggedAt.set(step, Date.now());
    say(event, !last && event.type === 'land' ? `${event.resource}: landing` : describe(event));
  };
  const show = (event: ProgressEvent) => {
    if ('resource' in event) return stream.isTTY && format !== 'json' ? draw(event) : log(event);
    clear();
    if (event.type === 'idle') loggedAt.clear();
    say(event, event.type === 'idle' ? `the next run is at ${event.until}` : event.message);
  };
  return { show, clear };
}
