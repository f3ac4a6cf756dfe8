import { EVENT_ID, type Event, getScalarValue, parseEvents, SCALAR_STYLE, YAMLException } from 'js-yaml';
import { isScalar, type ScalarTag, Schema } from 'yaml';

type Collection = Record<string | number, unknown>;

export interface PlainYaml {
  value: unknown;
  /** The offset at which each map and list starts, or that of its key. */
  starts: Map<unknown, number>;
  /** For each map and list, how its numbers, booleans and nulls were typed. */
  spellings: Map<unknown, Map<string, string>>;
}

const TYPED_SCALARS = new Schema({ schema: 'core' }).tags.filter((tag): tag is ScalarTag => 'test' in tag);
const MAYBE_TYPED = /^(?:[^a-z]|(?:true|false|null)$|$)/i;
/** The corners of YAML in which parsers differ: tabs and other controls, `?` keys, `|+` and `|2` blocks, a `...` line. */
const DISPUTED = /[^\n -~\u00a1-\u2027\u202a-\ufefe\uff00-\ufffd]|(?<!\w)\?\s|[|>]-?[+\d]|^\.\.\./m;
const LONGEST_KEY = 100;

function typed(text: string): unknown {
  const tag = MAYBE_TYPED.test(text) && TYPED_SCALARS.find(({ test }) => test?.test(text));
  const value = tag ? tag.resolve(text, () => undefined, {}) : text;
  return isScalar(value) ? value.value : value;
}

function eventsOf(text: string): Event[] {
  try {
    return DISPUTED.test(text) ? [] : parseEvents(text, {});
  } catch (error) {
    if (error instanceof YAMLException) return [];
    throw error;
  }
}

/**
 * Reads one map of maps, lists and scalars, several times faster than `yaml` does. Anything else (anchors, tags, keys
 * that are not text or have no value, a mistake) gives undefined: `yaml` decides what that means, and names the line.
 */
export function readPlainYaml(text: string): PlainYaml | undefined {
  const [document, ...events] = eventsOf(text);
  if (document?.type !== EVENT_ID.DOCUMENT || document.directives.length > 0) return undefined;
  if (events[0]?.type !== EVENT_ID.MAPPING) return undefined;
  const roots: unknown[] = [];
  const starts: PlainYaml['starts'] = new Map();
  const spellings: PlainYaml['spellings'] = new Map();
  const open: object[] = [roots];
  let key: string | undefined;
  let keyStart = 0;

  for (const event of events) {
    if (event.type === EVENT_ID.POP) {
      open.pop();
      continue;
    }
    if (event.type === EVENT_ID.DOCUMENT || event.type === EVENT_ID.ALIAS) return undefined;
    if (event.anchorStart >= 0 || event.tagStart >= 0) return undefined;
    const parent = open.at(-1) as Collection;
    const slot = Array.isArray(parent) ? parent.length : key;
    key = undefined;
    if (event.type !== EVENT_ID.SCALAR) {
      if (slot === undefined) return undefined;
      const collection = event.type === EVENT_ID.MAPPING ? {} : [];
      parent[slot] = collection;
      starts.set(collection, Array.isArray(parent) ? event.start : keyStart);
      open.push(collection);
      continue;
    }
    const spelled = getScalarValue(text, event);
    if (spelled === '' && event.style === SCALAR_STYLE.PLAIN) return undefined;
    const value = event.style === SCALAR_STYLE.PLAIN ? typed(spelled) : spelled;
    if (slot === undefined) {
      if (typeof value !== 'string' || value === '<<' || value.length > LONGEST_KEY || value in parent)
        return undefined;
      key = value;
      keyStart = event.valueStart - (event.style === SCALAR_STYLE.PLAIN ? 0 : 1);
    } else {
      parent[slot] = value;
      if (value !== spelled) spellings.set(parent, (spellings.get(parent) ?? new Map()).set(String(slot), spelled));
    }
  }
  return { value: roots[0], starts, spellings };
}
