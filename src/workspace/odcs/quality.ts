import {
  ANNOTATIONS,
  ANYTHING,
  choice,
  each,
  type Grammar,
  has,
  type Keys,
  listOf,
  NUMBER,
  type Rule,
  TEXT,
  texts,
  when,
} from './grammar.ts';

const OPERATORS: Keys = {
  ...each('mustBe mustNotBe', ANYTHING),
  ...each('mustBeGreaterThan mustBeGreaterOrEqualTo mustBeLessThan mustBeLessOrEqualTo', NUMBER),
  ...each('mustBeBetween mustNotBeBetween', listOf(NUMBER, { minItems: 2, maxItems: 2, uniqueItems: true })),
};

export function qualityRule(odcs: Grammar): Rule {
  const common = {
    ...odcs.id,
    ...ANNOTATIONS,
    ...texts('name description businessImpact method schedule scheduler severity unit'),
    dimension: choice('accuracy completeness conformity consistency coverage timeliness uniqueness'),
    type: choice('text library sql custom'),
  };
  const kind = (keys: Keys, required = '') => odcs.map({ ...common, ...keys }, required);
  const is = (type: string) => has('type', { const: type });
  const custom = { engine: TEXT, implementation: { type: ['string', 'object'] } };

  if (!odcs.isFrom('v3.1.0')) {
    const unchecked = each(Object.keys(OPERATORS).join(' '), ANYTHING);
    return {
      type: 'object',
      properties: common,
      allOf: [
        when({ properties: { type: { const: 'library' } } }, kind({ rule: TEXT, ...OPERATORS }, 'rule')),
        when(is('sql'), kind({ query: TEXT, ...unchecked }, 'query')),
        when(is('custom'), kind(custom, 'engine implementation')),
      ],
    };
  }

  const library = {
    metric: choice('nullValues missingValues invalidValues duplicateValues rowCount'),
    rule: TEXT,
    arguments: { type: 'object' },
    ...OPERATORS,
  };
  // A metric makes a library rule of any type of rule.
  const isLibrary = { anyOf: [is('library'), has('metric', TEXT)] };
  const orLibrary = (own: Keys, required: string, alone: Keys = {}) =>
    when(isLibrary, kind({ ...own, ...library }, `${required} metric`), kind({ ...own, ...alone }, required));
  const oneOperator = {
    oneOf: Object.keys(OPERATORS).map((name) => ({ required: [name] })),
    errorMessage: 'a rule needs exactly one operator, such as mustBe or mustBeLessThan',
  };
  return {
    type: 'object',
    allOf: [
      when(
        is('sql'),
        orLibrary({ query: TEXT }, 'query', OPERATORS),
        when(is('custom'), orLibrary(custom, 'engine implementation'), orLibrary({}, '')),
      ),
      when({ anyOf: [isLibrary, is('sql')] }, oneOperator),
    ],
  };
}
