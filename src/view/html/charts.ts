import { sumCounts } from '../../model/load.ts';
import { grouped } from '../../model/names.ts';
import { type RunRecord, secondsOf } from '../../model/run-record.ts';
import { duration, shownTime } from '../../model/time-text.ts';
import { html } from './html.ts';
import { runAddress } from './links.ts';
import { toneOf } from './parts.ts';

const HEIGHT = 100;
const SLOT = 10;
/** So that a few runs make bars, and not walls. */
const FEWEST_SLOTS = 20;
/** One deleted row must show beside a million new ones. */
const THINNEST = 2;
const ROWS = { new: 'good', changed: 'info', deleted: 'plain', rejected: 'bad' } as const;

interface Bar {
  run: RunRecord;
  pieces: { tone: string; size: number; text: string }[];
}

const sizeOf = ({ pieces }: Bar) => pieces.reduce((sum, { size }) => sum + size, 0);

/** The table of runs has the same figures and links, so the keyboard passes over the bars. */
function chart(title: string, legend: [word: string, tone: string][], bars: Bar[], spell: (size: number) => string) {
  const most = Math.max(0, ...bars.map(sizeOf));
  const slots = Math.max(bars.length, FEWEST_SLOTS);
  const drawn = bars.map(({ run, pieces }, index) => {
    const x = index * SLOT;
    let top = HEIGHT;
    const stack = pieces
      .filter(({ size }) => size > 0)
      .map(({ tone, size }) => {
        const height = Math.max(THINNEST, Math.round((size / most) * (HEIGHT - 3 * THINNEST)));
        top -= height;
        return html`<rect class="${tone}" x="${x + 1.5}" y="${top}" width="${SLOT - 3}" height="${height}"/>`;
      });
    const words = `${shownTime(run.startedAt)} ${run.command} ${run.outcome}: ${pieces.map(({ text }) => text).join(', ')}`;
    return html`<a href="${runAddress(run.id)}" tabindex="-1"><title>${words}</title><rect class="slot" x="${x}" width="${SLOT}" height="${HEIGHT}"/>${stack}</a>`;
  });
  const [first, last] = [bars[0], bars.at(-1)].map((bar) => bar?.run.startedAt.slice(0, 10));
  return html`<figure class="chart">
    <figcaption><b>${title}</b> ${legend.map(([word, tone]) => html`<span class="key ${tone}">${word}</span>`)}</figcaption>
    <div class="axis"><span>${spell(most)}</span></div>
    <svg viewBox="0 0 ${slots * SLOT} ${HEIGHT}" preserveAspectRatio="none" role="img" aria-label="${title}, at most ${spell(most)}">${drawn}</svg>
    <div class="axis"><span>${first}</span><span>${slots === bars.length && last}</span></div>
  </figure>`;
}

/** `runs` come newest first. With `isNarrowed`, a run's time is that of the resources that are left in it. */
export function runCharts(runs: RunRecord[], isNarrowed = false) {
  const ended = runs.filter(({ outcome }) => outcome !== 'running').reverse();
  if (ended.length === 0) return undefined;
  const rows = ended.map((run) => {
    const counts = sumCounts(run.resources.map((resource) => resource.counts));
    const pieces = Object.entries(ROWS).map(([name, tone]) => {
      const size = counts[name as keyof typeof ROWS];
      return { tone, size, text: `${grouped(size)} ${name}` };
    });
    return { run, pieces };
  });
  const times = ended.map((run) => {
    const { outcome, seconds } = shareOf(run, isNarrowed);
    return { run, pieces: [{ tone: toneOf(outcome), size: Math.max(seconds, 0.001), text: duration(seconds) }] };
  });
  const outcomes = ['ok', 'warning', 'failed'].map((word): [string, string] => [word, toneOf(word)]);
  return html`<div class="charts">${[
    chart('Rows per run', Object.entries(ROWS), rows, grouped),
    chart('Time per run', outcomes, times, duration),
  ]}</div>`;
}

/** How a run went, or how its one selected resource did. */
export function shareOf(run: RunRecord, isNarrowed: boolean): { outcome: string; seconds: number } {
  const [only, other] = run.resources;
  return isNarrowed && only && !other ? only : { outcome: run.outcome, seconds: secondsOf(run) };
}
