import Mustache, { type TemplateSpans } from 'mustache';
import { didYouMean } from '../../src/model/names.ts';
import { failure, messageOf } from '../../src/model/problem.ts';
import type { GeneratedFile, GeneratorOptions, Table } from '../generator.ts';
import { plainName } from '../names.ts';
import { relationsOf } from '../relations.ts';
import { dialectNamed } from '../sql/dialects.ts';
import { escapeFor, FORMS } from './text.ts';
import { templateView } from './view.ts';

export interface Template {
  /** Relative to the workspace. */
  file: string;
  /** Of what it makes. With `{{table}}` or `{{source}}` in it, it makes a file for each. */
  path: string;
  text: string;
}

/** Mustache's own writer takes a slip for an empty value, and has one way to escape. So only its parser is used. */
function render({ file, text }: Template, scope: object[], escapeText: (text: string) => string): string {
  const refuse = (offset: number, message: string, help?: string) =>
    failure('badTemplate', message, { place: `${file}:${text.slice(0, offset).split('\n').length}`, help });
  const lookUp = (tag: string, offset: number, scopes: object[]) => {
    const [first = '', ...steps] = tag.split('.');
    const holder = scopes.findLast((one) => Object.hasOwn(one, first));
    let [value, isSpelled]: [unknown, boolean] = [holder, false];
    for (const step of [first, ...steps]) {
      const form = typeof value === 'string' ? FORMS.get(step) : undefined;
      if (form) [value, isSpelled] = [form(String(value)), true];
      else if (value instanceof Object && Object.hasOwn(value, step)) value = Reflect.get(value, step);
      else {
        const known =
          typeof value === 'string' ? [...FORMS.keys()] : (value ? [value] : scopes.toReversed()).flatMap(Object.keys);
        throw refuse(offset, `a template has no value ${tag}`, didYouMean(step, [...new Set(known)]));
      }
    }
    return { value, isSpelled };
  };
  const write = (spans: TemplateSpans, scopes: object[]): string =>
    spans
      .map(([kind, tag, offset, , inner]) => {
        if (kind === 'text') return tag;
        if (kind === '!' || kind === '=') return '';
        if (kind === '>') throw refuse(offset, 'a template cannot include another');
        const { value, isSpelled } = lookUp(tag, offset, scopes);
        const items = [value || []].flat();
        if (kind === '^') return items.length ? '' : write(inner as TemplateSpans, scopes);
        if (kind === '#')
          return items
            .map((item) => write(inner as TemplateSpans, item instanceof Object ? [...scopes, item] : scopes))
            .join('');
        if (value instanceof Object) throw refuse(offset, `${tag} is not text`, `open it with {{#${tag}}}`);
        return kind === 'name' && !isSpelled ? escapeText(String(value)) : String(value);
      })
      .join('');
  let spans: TemplateSpans;
  try {
    spans = Mustache.parse(text);
  } catch (error) {
    const [, message = '', offset] = /^(.*?)(?: at (\d+))?$/s.exec(messageOf(error)) ?? [];
    throw refuse(Number(offset ?? 0), message);
  }
  return write(spans, scope);
}

export function renderTemplates(templates: Template[], tables: Table[], options: GeneratorOptions): GeneratedFile[] {
  const all = templateView(relationsOf(tables), dialectNamed(options.dialect));
  return templates.flatMap((template) => {
    const names = (tag: string) => new RegExp(String.raw`\{\{\s*(${tag})\b`).test(template.path);
    const scopes = names('table')
      ? all.sources.flatMap((source) => source.tables.map((table) => [all, source, table]))
      : names('source|schema')
        ? all.sources.map((source) => [all, source])
        : [[all]];
    return scopes.map((scope) => ({
      path: render({ ...template, text: template.path }, scope, plainName),
      text: render(template, scope, escapeFor(template.path)),
    }));
  });
}
