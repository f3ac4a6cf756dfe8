import { OPERATORS } from '../model/check.ts';
import { isSlipOf } from '../model/names.ts';
import { words } from './odcs/grammar.ts';
import { documentOf, type Element, listed, withNested } from './odcs/outline.ts';
import type { YamlFile } from './yaml-file.ts';

/** The keys that das acts on, by where they stand. */
const KEYS_READ = {
  'the contract': words('version status slaProperties slaDefaultElement quality customProperties'),
  'the table': words('physicalName physicalType logicalType properties quality relationships customProperties'),
  'a property': words(
    'physicalName physicalType logicalType logicalTypeOptions required unique primaryKey primaryKeyPosition ' +
      'classification properties items quality relationships customProperties',
  ),
  logicalTypeOptions: words(
    'minLength maxLength pattern minimum maximum exclusiveMinimum exclusiveMaximum multipleOf defaultTimezone ' +
      'minItems maxItems uniqueItems minProperties maxProperties',
  ),
  'a quality rule': [
    ...words(
      'type metric rule query arguments unit severity validValues missingValues pattern properties customProperties',
    ),
    ...Object.keys(OPERATORS),
  ],
  'a relationship': words('from to severity customProperties'),
  'an entry of slaProperties': words('property value unit element severity customProperties'),
};
type Level = keyof typeof KEYS_READ;
const LEVELS = Object.keys(KEYS_READ) as Level[];

/** People and other tools put these anywhere, as notes. */
const COMMON_WORDS = words('version status classification type rule unit from to property value');
const SETTING_KEYS = words('property value id description');

/**
 * Keys that das does not use are tolerated, but not one that is misspelt or wrongly indented, which would quietly switch
 * off a key, a limit or a check.
 */
export function reportStrayKeys(file: YamlFile): void {
  const contract = documentOf(file.value);
  const tables = listed(contract, 'schema');
  const properties = tables.flatMap((table) => withNested(table).slice(1));
  const below = (key: string) => [contract, ...tables, ...properties].flatMap((owner) => listed(owner, key));
  const elements: [Level, Element[]][] = [
    ['the contract', [contract]],
    ['the table', tables],
    ['a property', properties],
    ['a quality rule', below('quality').filter(({ keys }) => keys.type !== 'custom')],
    ['a relationship', below('relationships')],
    ['an entry of slaProperties', listed(contract, 'slaProperties')],
  ];
  for (const [level, some] of elements) {
    for (const key of new Set(some.flatMap(({ keys }) => Object.keys(keys)))) {
      const slip = !KEYS_READ[level].includes(key) && slipIn(level, key);
      if (slip) for (const { path, keys } of some) if (key in keys) file.report([...path, key], ...slip);
    }
    for (const setting of some.flatMap((element) => listed(element, 'customProperties')))
      reportBesideValue(file, setting);
  }
}

function slipIn(level: Level, key: string): [message: string, help: string] | undefined {
  if (key.startsWith('das.'))
    return [`${key} is not under customProperties`, `write customProperties: [{ property: ${key}, value: ... }]`];
  const home = LEVELS.find((other) => KEYS_READ[other].includes(key));
  if (home && COMMON_WORDS.includes(key)) return undefined;
  if (home) return [`${key} means nothing on ${level}`, `it belongs under ${home}; check its indentation`];
  // Two letters more make another word of a short one, such as the `isUnique` of ODCS 2.
  const isNear = (name: string) => key.length < name.length * 1.3 && isSlipOf(key.toLowerCase(), name.toLowerCase());
  const meant = KEYS_READ[level].find(isNear);
  // A rule names its own unknown operators, and fails only as hard as its severity says.
  return meant && !(meant in OPERATORS) ? [`unknown key ${key}`, `did you mean ${meant}?`] : undefined;
}

function reportBesideValue(file: YamlFile, { path, keys }: Element): void {
  if (!String(keys.property).startsWith('das.')) return;
  for (const key of Object.keys(keys).filter((name) => !SETTING_KEYS.includes(name))) {
    const help = isSlipOf(key.toLowerCase(), 'value') ? 'did you mean value?' : 'check its indentation';
    file.report([...path, key], `${key} stands beside the value of ${keys.property}, and not in it`, help);
  }
}
