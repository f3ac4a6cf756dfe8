import { compactJson } from '../model/json.ts';

/** A place in JSON values. The items of a list have the list's. */
export interface Place {
  /** Of a member, by its name as the JSON spells it. Undefined where nothing inside matters. */
  below?(quotedName: string): Place;
  /** Called for each member that stands here. */
  isDropped?(): boolean;
  /** May rewrite the JSON of a string that stands here. */
  rewrite?(quoted: string): string;
}

const MAY_HAVE_SPACE = /["[\]{}:,]\s|\s["[\]{}:,]/;
const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/y;
const TO_BRACKET = /[^"[\]{}]*/y;
const TO_END_OF_SCALAR = /[^,\]}]*/y;

/** A valid JSON object or list less some members, with every digit and no space between its tokens. */
export function withoutMembers(given: string, top: Place): string {
  const json = MAY_HAVE_SPACE.test(given) ? compactJson(given) : given;
  let at = 0;
  const pass = (pattern: RegExp) => {
    pattern.lastIndex = at;
    pattern.test(json);
    at = pattern.lastIndex;
  };
  const passNested = () => {
    let depth = 0;
    do {
      pass(TO_BRACKET);
      if (json[at] === '"') pass(STRING);
      else depth += '[{'.includes(json.charAt(at++)) ? 1 : -1;
    } while (depth > 0);
  };
  const value = (place: Place): string => {
    const start = at;
    const open = json[at];
    if (open === '"') pass(STRING);
    else if (open !== '{' && open !== '[') pass(TO_END_OF_SCALAR);
    else if (!place.below) passNested();
    else return open === '[' ? `[${contents(']', () => value(place))}]` : `{${contents('}', () => member(place))}}`;
    return open === '"' && place.rewrite ? place.rewrite(json.slice(start, at)) : json.slice(start, at);
  };
  const member = (owner: Place): string => {
    const start = at;
    pass(STRING);
    const name = json.slice(start, at++);
    const place = owner.below?.(name) ?? {};
    const text = value(place);
    return place.isDropped?.() ? '' : `${name}:${text}`;
  };
  const contents = (close: string, next: () => string): string => {
    let kept = '';
    for (at++; json[at] !== close; at += Number(json[at] === ',')) {
      const text = next();
      kept += kept && text ? `,${text}` : text;
    }
    at++;
    return kept;
  };
  return value(top);
}
