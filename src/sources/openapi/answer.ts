import type { Endpoint } from '../../model/endpoint.ts';
import { parseExact, pathSteps } from '../../model/json.ts';
import type { HttpClient } from '../http/client.ts';
import { jsonPage } from '../http/json-body.ts';
import { type HttpResponse, header } from '../http/message.ts';
import type { JsonPage } from '../records/json-page.ts';

/** One response of a list: its records, and what it says around them. */
export class Answer {
  readonly records: JsonPage;
  readonly response: HttpResponse;
  /** The body without its records. Nothing, where the body is one record. */
  readonly envelope: unknown;
  /** From the body to the records. */
  readonly steps: string[];

  constructor(client: HttpClient, { response_path = '$' }: Endpoint, response: HttpResponse) {
    this.steps = pathSteps(response_path);
    this.response = response;
    this.records = jsonPage(client, response, this.steps);
    this.envelope = this.steps.length > 0 ? this.records.envelope() : undefined;
  }

  /** The value at a dotted path, which may lead into a record. */
  at(path: string | undefined): unknown {
    if (path === undefined) return undefined;
    const steps = pathSteps(path);
    const [index = '', ...inRecord] = steps.slice(this.steps.length);
    if (!/^-?\d+$/.test(index) || this.steps.some((step, depth) => step !== steps[depth]))
      return below(this.envelope, steps);
    const { count } = this.records;
    const place = Number(index) < 0 ? count + Number(index) : Number(index);
    return place >= 0 && place < count ? below(parseExact(this.records.record(place).toString()), inRecord) : undefined;
  }

  /** The target of `rel="next"` in the Link header. */
  get nextLink(): string | undefined {
    for (const [, target, parameters = ''] of (header(this.response, 'link') ?? '').matchAll(
      /<([^<>]*)>((?:"[^"]*"|[^<"])*)/g,
    )) {
      const [, quoted, bare] = /;\s*rel\s*=\s*(?:["']([^"']*)|([^\s;,]*))/i.exec(parameters) ?? [];
      if ((quoted ?? bare)?.toLowerCase().split(/\s+/).includes('next')) return target;
    }
    return undefined;
  }
}

/** A name may itself hold dots, as `@odata.nextLink` does. */
function below(value: unknown, steps: string[]): unknown {
  if (steps.length === 0) return value;
  if (!value || typeof value !== 'object') return undefined;
  if (Array.isArray(value)) return below(value.at(Number(steps[0])), steps.slice(1));
  for (let length = 1; length <= steps.length; length++) {
    const name = steps.slice(0, length).join('.');
    if (Object.hasOwn(value, name)) return below(Reflect.get(value, name), steps.slice(length));
  }
  return undefined;
}
