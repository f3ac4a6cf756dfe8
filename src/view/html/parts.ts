import { grouped } from '../../model/names.ts';
import type { Problem } from '../../model/problem.ts';
import { duration, shownTime } from '../../model/time-text.ts';
import { type Content, html } from './html.ts';

const TONES = {
  good: ['ok', 'promoted', 'passed', 'new', 'in the contract'],
  warn: ['warning', 'waiting', 'unfinished', 'empty', 'interrupted', 'changed', 'not promoted', 'classified', 'masked'],
  bad: ['failed', 'killed', 'invalid', 'deleted', 'error'],
  info: ['running', 'key'],
};

export const toneOf = (word: string) => Object.entries(TONES).find(([, words]) => words.includes(word))?.[0] ?? 'plain';

export const badge = (word: string) => html`<span class="badge ${toneOf(word)}">${word}</span> `;

export const link = (href: string | undefined, label: Content) =>
  href ? html`<a href="${href}">${label}</a>` : html`${label}`;

export const muted = (text: Content) => html`<span class="muted">${text}</span>`;

export const code = (text: string) => html`<code>${text}</code>`;

export const nothing = (text: Content) => html`<p class="nothing">${text}</p>`;

export const time = (iso: string) => html`<time datetime="${iso}">${shownTime(iso).slice(0, 16)}</time>`;

export const secondsSince = (iso: string) => (Date.now() - Date.parse(iso)) / 1000;

export const ago = (iso: string) =>
  html`<time datetime="${iso}" title="${shownTime(iso)} UTC">${duration(secondsSince(iso))} ago</time>`;

/** das's messages put commands between backticks. */
export const prose = (text: string) => text.split(/`([^`]+)`/).map((piece, index) => (index % 2 ? code(piece) : piece));

export const section = (title: Content, ...body: Content[]) => html`<section><h2>${title}</h2>${body}</section>`;

export const facts = (pairs: [label: string, fact: Content][]) =>
  html`<dl class="facts">${pairs.map(([label, fact]) => html`<div><dt>${label}</dt><dd>${fact}</dd></div>`)}</dl>`;

interface Heading {
  heading: Content;
  isNumber?: boolean;
}

/** A fixed heading that starts with `#` is that of a column of numbers. It scrolls sideways, by keyboard too. */
export function table(label: string, header: (string | Heading)[], rows: Content[][], kind = '') {
  const headings = header.map(
    (one): Heading =>
      typeof one === 'string' ? { heading: one.replace(/^#/, ''), isNumber: one.startsWith('#') } : one,
  );
  const align = (index: number) => headings[index]?.isNumber && html` class="number"`;
  const cell = (content: Content, index: number) =>
    html`<td${align(index)}>${typeof content === 'number' ? (content ? grouped(content) : muted(0)) : content}</td>`;
  return html`<div class="table ${kind}" role="region" aria-label="${label}" tabindex="0"><table>
    <thead><tr>${headings.map(({ heading }, index) => html`<th scope="col"${align(index)}>${heading}</th>`)}</tr></thead>
    <tbody>${rows.map((row) => html`<tr>${row.map(cell)}</tr>`)}</tbody>
  </table></div>`;
}

export function choice(label: string, name: string, options: readonly string[], chosen = '', none?: string) {
  return html`<label>${label} <select name="${name}">
    ${none && html`<option value="">${none}</option>`}
    ${options.map((one) => html`<option value="${one}"${one === chosen && html` selected`}>${one}</option>`)}
  </select></label>`;
}

export const field = (label: string, name: string, value = '') =>
  html`<label>${label} <input name="${name}" value="${value}" autocomplete="off"></label>`;

export const form = (action: string, button: string, ...fields: Content[]) =>
  html`<form class="filters" action="${action}">${fields}<button>${button}</button></form>`;

export type Notice = Omit<Problem, 'code'> & { code?: string };

/** What is wrong, and what to do. */
export function notice(tone: string, { code: errorCode, message, place, details, help }: Notice, subject?: Content) {
  return html`<article class="notice ${tone}">
    <p>${subject && html`<b>${subject}</b> `}${prose(message)} ${errorCode && muted(errorCode)}</p>
    ${place && html`<p>${code(place)}</p>`}
    ${details?.length ? html`<pre tabindex="0">${details.join('\n')}</pre>` : ''}
    ${help && html`<p class="help">${prose(help)}</p>`}
  </article>`;
}
