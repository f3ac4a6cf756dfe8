import { Unusable } from './document.ts';
import type { Shape, ShapeOf } from './shape.ts';
import { folded, singular } from './words.ts';

const DEEPEST = 3;
const USUAL_NAME =
  /^(data|items|results?|values?|records|rows|content|entries|elements|hits|list|objects|docs|resources|payload|d|embedded|response)$/;
const BESIDE_THE_POINT = /^(links|errors|warnings|included|includes|facets|aggregations|sort|meta|metadata)$/;
const OWN_KEY = /^(id|gid|uuid|guid)$/;
const SIGN_OF_PAGES = /^(next|total|hasmore|hasnext|offset$|limit$|pag(e|ing|ination)|cursor|count$|odata)/;

/** A value in a response, outside its lists. */
export interface Leaf {
  steps: string[];
  shape: Shape;
}

/** A response's body, as far as it wraps the records. */
export interface Envelope {
  /** From the body to the list. */
  steps: string[];
  record: Shape;
  leaves: Leaf[];
}

/** Finds the list that a response is about. `noun` is what its path calls the records. */
export function readEnvelope(schema: unknown, shapeOf: ShapeOf, noun: string): Envelope {
  const lists: (Leaf & { rank: number })[] = [];
  const isNamed = (name: string) => USUAL_NAME.test(folded(name)) || folded(noun).endsWith(singular(folded(name)));
  const walk = (shape: Shape, steps: string[]) => {
    const names = [...shape.members.keys()].map(folded);

    // What has an id is one record, unless it is a search's result that says how to go on.
    const goesOn = names.some((name) => /^(next|hasmore|pagination)$|^next(page|cursor|token)/.test(name));
    if ((!goesOn && names.some((name) => OWN_KEY.test(name))) || steps.length === DEEPEST) return;
    // Beside more than a few other members, a list with an unusual name is a detail of one record.
    const mayBeAny = names.length <= 4 || names.some((name) => SIGN_OF_PAGES.test(name));
    for (const [name, member] of shape.members) {
      if (!isNamed(name) && (!mayBeAny || BESIDE_THE_POINT.test(folded(name)))) continue;
      const inner = shapeOf(member);
      if (inner.kind === 'object') walk(inner, [...steps, name]);
      if (inner.kind !== 'array') continue;
      const holdsRecords = ['object', 'any'].includes(shapeOf(inner.element).kind);
      lists.push({ steps: [...steps, name], shape: inner, rank: 2 * Number(holdsRecords) + Number(isNamed(name)) });
    }
  };
  const body = shapeOf(schema);
  if (body.kind === 'array') lists.push({ steps: [], shape: body, rank: 0 });
  else walk(body, []);

  const [best, rival] = lists.sort((a, b) => b.rank - a.rank || a.steps.length - b.steps.length);
  if (!best) throw new Unusable('its response holds no list of records');
  if (rival?.rank === best.rank && rival.steps.length === best.steps.length)
    throw new Unusable(`it gives several lists, such as ${best.steps.join('.')} and ${rival.steps.join('.')}`);
  const record = shapeOf(best.shape.element);
  if (!['object', 'any'].includes(record.kind)) throw new Unusable('it lists plain values, not records');
  return { steps: best.steps, record, leaves: leavesOf(schema, shapeOf) };
}

export function leavesOf(schema: unknown, shapeOf: ShapeOf, steps: string[] = []): Leaf[] {
  const shape = shapeOf(schema);
  if (shape.kind !== 'object') return shape.kind === 'array' ? [] : [{ steps, shape }];
  if (steps.length === DEEPEST) return [];
  return [...shape.members].flatMap(([name, member]) => leavesOf(member, shapeOf, [...steps, name]));
}

/** Steps as `das.endpoint` spells them. */
export function dotted(steps: string[]): string {
  return steps
    .map((step) => (/[.[\]]|^\$|^$/.test(step) ? `["${step}"]` : `.${step}`))
    .join('')
    .replace(/^\./, '');
}
