import { grouped } from '../model/names.ts';
import type { ProgressEvent } from '../model/progress.ts';
import { printable } from './output.ts';

const BAR_WIDTH = 24;
const REDRAW_MS = 100;
/** In a log, a step is mentioned when it starts, and then only if it lasts. */
const LOG_MS = 10_000;

function describe(event: Exclude<ProgressEvent, { type: 'wait' }>): string {
  if (event.type === 'describe') return `${event.resource}: describing`;
  const step = event.type === 'land' ? 'landing' : `promoting load ${event.load}`;
  return `${event.resource}: ${step}, ${grouped(event.rows)} rows`;
}

function bar(share: number): string {
  const filled = Math.round(share * BAR_WIDTH);
  return `[${'#'.repeat(filled).padEnd(BAR_WIDTH, '.')}] ${String(Math.round(share * 100)).padStart(3)}% `;
}

/** A bar on a terminal, and plain lines elsewhere. */
export function progressDisplay(stream: NodeJS.WriteStream) {
  let step = '';
  let shownAt = 0;
  const clear = () => void (stream.isTTY && step && stream.write('\r\x1b[K'));
  const show = (event: ProgressEvent) => {
    if (event.type === 'wait') {
      clear();
      stream.write(`${printable(event.message)}\n`);
      return;
    }
    const current = `${event.type} ${event.resource} ${event.type === 'promote' ? event.load : ''}`;
    const starts = current !== step;
    if (!starts && Date.now() - shownAt < (stream.isTTY ? REDRAW_MS : LOG_MS)) return;
    [step, shownAt] = [current, Date.now()];
    if (stream.isTTY) {
      const line =
        (event.type === 'land' && event.progress !== undefined ? bar(event.progress) : '') + printable(describe(event));
      stream.write(`\r${line.slice(0, (stream.columns || 80) - 1)}\x1b[K`);
    } else {
      stream.write(`${printable(starts && event.type === 'land' ? `${event.resource}: landing` : describe(event))}\n`);
    }
  };
  return { show, clear };
}
