import {
  ANNOTATIONS,
  ANYTHING,
  choice,
  each,
  FLAG,
  type Grammar,
  has,
  type Keys,
  listOf,
  NUMBER,
  named,
  type Rule,
  SCALAR,
  TEXT,
  texts,
  WHOLE,
  when,
} from './grammar.ts';

const COUNT = { ...WHOLE, minimum: 0 };
const told = (rule: Rule, description: string): Rule => ({ ...rule, description });

function element(odcs: Grammar): Keys {
  const synonym = {
    ...odcs.id,
    ...texts('synonym description locale source status'),
    customProperties: named('customProperties'),
  };
  return {
    ...odcs.id,
    ...ANNOTATIONS,
    ...texts('businessName description'),
    name: told(TEXT, 'The name in the warehouse.'),
    quality: listOf(named('qualityRule')),
    ...odcs.from('v3.2.0', { synonyms: listOf(odcs.map(synonym, 'synonym')) }),
  };
}

function relationships(odcs: Grammar, ends: string): Keys {
  const [name, id] = ['[A-Za-z_]\\w*', '[\\w-]+'];
  const byName = `${name}(\\.${name})${odcs.isFrom('v3.2.0') ? '+' : ''}`;
  const byId = `((https?://)?[\\w./-]+\\.yaml#)?/?${name}/${id}(/${name}/${id})*`;
  const reference = { pattern: `^(${byName}|${byId})$`, description: 'A reference looks like orders.id.' };
  const end = { ...listOf({ ...TEXT, ...reference }, { minItems: 1 }), ...reference, type: ['string', 'array'] };
  const keys = { type: choice('foreignKey'), ...each(ends, end), customProperties: named('customProperties') };
  const alike = ['string', 'array'].map((type) => when(has('from', { type }), { properties: { to: { type } } }));
  return odcs.from('v3.1.0', { relationships: listOf({ ...odcs.map(keys, ends), allOf: alike }) });
}

export function table(odcs: Grammar): Rule {
  const keys = {
    ...element(odcs),
    ...texts('physicalType dataGranularityDescription'),
    physicalName: told(TEXT, "The source's name for the resource."),
    logicalType: choice('object'),
    properties: told(listOf(named('column')), 'The columns.'),
    ...relationships(odcs, 'from to'),
    ...odcs.from('v3.2.0', { context: named('context') }),
  };
  return odcs.map(keys, 'name', true);
}

/** The `logicalTypeOptions` of each logical type. */
function optionsByType(odcs: Grammar): Record<string, Keys> {
  const bounds = (bound: Rule) => ({
    ...each('minimum maximum', bound),
    ...each('exclusiveMinimum exclusiveMaximum', odcs.isFrom('v3.1.0') ? bound : FLAG),
  });
  const numeric = { ...bounds(NUMBER), multipleOf: { ...NUMBER, exclusiveMinimum: 0 } };
  const clock = { ...bounds(TEXT), ...texts('format defaultTimezone'), timezone: FLAG };
  return {
    string: { ...each('minLength maxLength', COUNT), ...texts('pattern format') },
    date: { ...bounds(TEXT), format: TEXT },
    ...(odcs.isFrom('v3.1.0') && { timestamp: clock, time: clock }),
    integer: { ...numeric, format: choice('i8 i16 i32 i64 i128 u8 u16 u32 u64 u128') },
    number: { ...numeric, format: choice('f32 f64') },
    object: {
      ...each('minProperties maxProperties', COUNT),
      required: listOf(TEXT, { minItems: 1, uniqueItems: true }),
    },
    array: { ...each('minItems maxItems', COUNT), uniqueItems: FLAG },
  };
}

/** A column, or with `isItem` what a list holds, which needs no name. */
export function property(odcs: Grammar, isItem: boolean): Rule {
  const options = optionsByType(odcs);
  const value = { ...odcs.id, ...ANNOTATIONS, ...texts('label description'), value: SCALAR };
  const keys = {
    ...element(odcs),
    ...odcs.from('v3.0.2', { physicalName: told(TEXT, "The source's name for the field.") }),
    logicalType: { enum: [...Object.keys(options), 'boolean', ...(odcs.isFrom('v3.2.0') ? ['map'] : [])] },
    physicalType: told(TEXT, 'The exact type in the warehouse, as in decimal(12,2).'),
    logicalTypeOptions: told({ type: 'object' }, 'Limits that every value must keep.'),
    required: told(FLAG, 'NULL breaks the contract.'),
    primaryKey: told(FLAG, 'It is, or is part of, what identifies a row.'),
    classification: told(TEXT, 'With any value, das shows none of the values in its messages.'),
    ...each('unique partitioned criticalDataElement', FLAG),
    ...each('primaryKeyPosition partitionKeyPosition', WHOLE),
    ...texts('encryptedName transformLogic transformDescription'),
    transformSourceObjects: listOf(TEXT),
    examples: { type: 'array' },
    properties: isItem ? listOf(named('column')) : ANYTHING,
    items: ANYTHING,
    ...relationships(odcs, 'to'),
    ...odcs.from('v3.2.0', {
      semanticType: choice('column measure dimension'),
      enum: listOf(odcs.map(value, 'value'), { minItems: 1, uniqueItems: true }),
      map: ANYTHING,
    }),
  };
  const inside = (type: string, key: string, rule: Rule) => {
    const misplaced = { not: {}, errorMessage: `${key} goes with logicalType: ${type}` };
    const elsewhere = { properties: { [key]: misplaced } };
    return when({ properties: { logicalType: { const: type } } }, { properties: { [key]: rule } }, elsewhere);
  };
  const untyped = { maxProperties: 0, errorMessage: 'logicalTypeOptions needs a logicalType beside it' };
  const conditions = [
    ...Object.entries(options).map(([type, known]) =>
      when(has('logicalType', { const: type }), { properties: { logicalTypeOptions: odcs.map(known, '', true) } }),
    ),
    when({ not: { required: ['logicalType'] } }, { properties: { logicalTypeOptions: untyped } }),
    inside('array', 'items', named('item')),
    ...(isItem ? [] : [inside('object', 'properties', listOf(named('column')))]),
    ...(odcs.isFrom('v3.2.0')
      ? [
          inside('map', 'map', odcs.map(each('key value', named('item')), 'key value')),
          when(has('logicalType', { const: 'map' }), { required: ['map'] }),
        ]
      : []),
  ];
  return { ...odcs.map(keys, isItem ? '' : 'name', true), allOf: conditions };
}
