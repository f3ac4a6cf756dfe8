/** A JSON Schema, draft 7. */
export type Rule = Record<string, unknown>;
export type Keys = Record<string, Rule>;

/** The releases of ODCS v3 that das knows, oldest first. */
export const RELEASES = ['v3.0.0', 'v3.0.1', 'v3.0.2', 'v3.1.0', 'v3.2.0'] as const;
export type Release = (typeof RELEASES)[number];

export const ANYTHING: Rule = {};
export const TEXT: Rule = { type: 'string' };
export const NUMBER: Rule = { type: 'number' };
export const WHOLE: Rule = { type: 'integer' };
export const FLAG: Rule = { type: 'boolean' };
export const SCALAR: Rule = { type: ['string', 'number', 'boolean', 'null'] };

export const words = (text: string): string[] => text.split(' ').filter(Boolean);
export const each = (names: string, rule: Rule): Keys => Object.fromEntries(words(names).map((name) => [name, rule]));
export const texts = (names: string): Keys => each(names, TEXT);
export const choice = (names: string): Rule => ({ enum: words(names) });
export const listOf = (items: Rule, more: Rule = {}): Rule => ({ type: 'array', items, ...more });
export const named = (name: string): Rule => ({ $ref: `#/definitions/${name}` });
export const has = (key: string, value: Rule): Rule => ({ properties: { [key]: value }, required: [key] });

export function when(condition: Rule, rule: Rule, otherwise?: Rule): Rule {
  return Object.fromEntries([['if', condition], ['then', rule], ...(otherwise ? [['else', otherwise]] : [])]);
}

/** What differs between releases. v3.0 lets most maps hold keys of anyone's choosing, and later ones do not. */
export class Grammar {
  readonly #release: Release;
  readonly #closesAll: boolean;

  /** With `closesAll`, no map takes unknown keys, which is how slips are found. */
  constructor(release: Release, closesAll = false) {
    this.#release = release;
    this.#closesAll = closesAll;
  }

  isFrom(release: Release): boolean {
    return RELEASES.indexOf(this.#release) >= RELEASES.indexOf(release);
  }

  /** Keys that a release brought. */
  from(release: Release, keys: Keys): Keys {
    return this.isFrom(release) ? keys : {};
  }

  map(keys: Keys, required = '', isClosed = this.isFrom('v3.1.0')): Rule {
    return {
      type: 'object',
      properties: keys,
      ...(required && { required: words(required) }),
      ...((isClosed || this.#closesAll) && { additionalProperties: false }),
    };
  }

  /** The `id` that v3.1 lets nearly every item of a list have. */
  get id(): Keys {
    return this.from('v3.1.0', {
      id: { type: 'string', pattern: '^[\\w-]+$', description: 'An id is made of letters, digits, _ and -.' },
    });
  }
}

/** What most elements can be annotated with. */
export const ANNOTATIONS: Keys = {
  tags: listOf(TEXT),
  authoritativeDefinitions: named('definitions'),
  customProperties: named('customProperties'),
};
