import { MAX_NESTING, MAX_PRECISION, MOST_MEMBERS } from '../../model/column-type.ts';
import { snakeCase } from '../../model/names.ts';
import type { FieldFacts } from '../../model/source.ts';
import { type JsonScanner, OPEN_LIST, OPEN_OBJECT, QUOTE } from '../records/json-scanner.ts';
import { DOUBLE_DIGITS, survivesDouble } from './digits.ts';
import { isFixedShape } from './fixed-shape.ts';
import { type Proposal, withEmptyAsNull } from './guess.ts';
import { Uniqueness } from './key-profile.ts';
import { MONEY_NAME, SHORT_EXPONENT } from './number-guesses.ts';
import { TextProfile } from './text-profile.ts';

type Kind = 'string' | 'number' | 'boolean' | 'object' | 'list';

const TICKS = /^\/Date\(-?\d+([+-]\d+)?\)\/$/;

/** What the values at one place in JSON records have been. */
export class ValueProfile {
  records = 0;
  readonly uniqueness = new Uniqueness();
  readonly #kinds = new Set<Kind>();
  readonly #text: TextProfile;
  /** Whether every string that is not empty is like `/Date(0)/`. */
  #allTicks: boolean | undefined;
  #hasEmpty = false;
  #hasPadded = false;
  #hasGap = false;
  #allDoubles = true;
  #looksComputed = false;
  #whole = 0;
  #scale = 0;
  #objects = 0;
  readonly #members = new Map<string, ValueProfile>();
  #items: ValueProfile | undefined;
  readonly #name: string;
  readonly #mayBeKey: boolean;
  readonly #isMoney: boolean;

  constructor(name: string, mayBeKey = false) {
    this.#name = name;
    this.#text = new TextProfile(name);
    this.#mayBeKey = mayBeKey;
    this.#isMoney = MONEY_NAME.test(snakeCase(name));
  }

  /** Takes the value at an offset, and gives its end. */
  observe(scanner: JsonScanner, at: number, depth = 1): number {
    this.records++;
    const first = scanner.bytes[at] ?? 0;
    if (first === OPEN_OBJECT || first === OPEN_LIST) return this.#observeNested(scanner, at, depth);
    const end = scanner.value(at);
    this.#observeScalar(first === QUOTE ? 'string' : first < OPEN_LIST ? 'number' : 'boolean', scanner.text(at, end));
    return end;
  }

  #observeNested(scanner: JsonScanner, start: number, depth: number): number {
    const kind = scanner.bytes[start] === OPEN_LIST ? 'list' : 'object';
    this.#hasGap = true;
    this.#kinds.add(kind);
    if (depth > MAX_NESTING || this.#members.size > MOST_MEMBERS) return scanner.value(start);
    if (kind === 'list')
      return scanner.items(start, (at) =>
        (this.#items ??= new ValueProfile(this.#name)).observe(scanner, at, depth + 1),
      );
    this.#objects++;
    return scanner.members(start, (name, at) => {
      const member = this.#members.get(name) ?? new ValueProfile(name);
      this.#members.set(name, member);
      return member.observe(scanner, at, depth + 1);
    });
  }

  #observeScalar(kind: Kind, given: string | null): void {
    this.#hasGap ||= given === null;
    if (given === null) return;
    this.#kinds.add(kind);
    if (this.#mayBeKey && !this.#hasGap) this.uniqueness.observe(given);
    // Java writes ten million as 1.0E7, which makes an amount no measurement.
    const text = kind === 'number' && this.#isMoney && SHORT_EXPONENT.test(given) ? String(Number(given)) : given;
    if (kind === 'number') this.#measure(text);
    if (kind === 'string') {
      this.#hasEmpty ||= text === '';
      this.#hasPadded ||= text.trim() !== text;
      if (text !== '') this.#allTicks = (this.#allTicks ?? true) && TICKS.test(text);
    }
    this.#text.observe(text);
  }

  get isFilled(): boolean {
    return !this.#hasGap;
  }

  propose(): Proposal {
    const [kind = 'string', other] = this.#kinds;
    if (this.#kinds.has('object') || this.#kinds.has('list'))
      return (!other && this.#nested()) || { type: { kind: 'json' } };
    if (other || this.#kinds.size === 0) return { type: { kind: 'text' } };
    if (kind === 'boolean') return { type: { kind } };
    const guess = this.#text.propose(new Set(), false);
    return kind === 'number' ? this.#number(guess) : this.#string(guess);
  }

  /** A struct or a list, if the values plainly are one. */
  #nested(): Proposal | undefined {
    const counts = [...this.#members].map(([name, { records }]): [string, number] => [name, records]);
    if (isFixedShape(this.#objects, counts))
      return { type: { kind: 'struct', members: fieldsOf(this.#members, this.#objects) } };
    const item = this.#items && this.#items.#kinds.size > 0 ? this.#items.propose() : undefined;
    if (!item || item.type.kind === 'json') return undefined;
    // Only a typed list looks for null markers in its items.
    const properties = item.properties && { 'das.typed': true, ...item.properties };
    return { ...item, type: { kind: 'list', element: item.type }, properties };
  }

  /** A service that quotes digits means them as text, unless they have a fraction: that is how money is sent. */
  #string(guess: Proposal): Proposal {
    const proposal: Proposal = this.#allTicks ? { type: { kind: 'timestamptz' } } : guess;
    const { kind } = proposal.type;
    if (kind === 'text') return proposal;
    if (this.#hasPadded || ['integer', 'double', 'boolean'].includes(kind)) return { type: { kind: 'text' } };
    return this.#hasEmpty ? withEmptyAsNull(proposal) : proposal;
  }

  #number(guess: Proposal): Proposal {
    if (this.#looksComputed && this.#allDoubles) return { type: { kind: 'double' } };
    if (['integer', 'decimal'].includes(guess.type.kind)) return { type: guess.type };
    if (this.#scale === 0 && this.#whole <= 18) return { type: { kind: 'integer', name: 'bigint' } };
    if (this.#whole + this.#scale <= MAX_PRECISION)
      return { type: { kind: 'decimal', precision: MAX_PRECISION, scale: this.#scale } };
    return this.#allDoubles
      ? { type: { kind: 'double' } }
      : { type: { kind: 'text' }, remark: 'Kept as text, because no number type holds all its digits.' };
  }

  #measure(text: string): void {
    const [, whole = '', fraction = '', exponent] = /^-?(\d+)\.?(\d*)(?:e(.*))?/i.exec(text) ?? [];
    this.#whole = Math.max(this.#whole, whole.length + Number(exponent ?? 0));
    this.#scale = Math.max(this.#scale, fraction.length - Number(exponent ?? 0));
    if (exponent === undefined && whole.length + fraction.length <= DOUBLE_DIGITS) return;
    this.#looksComputed ||= exponent !== undefined || fraction !== '';
    this.#allDoubles &&= survivesDouble(text);
  }
}

/** What is proposed for the members of some objects. */
export function fieldsOf(members: Map<string, ValueProfile>, objects: number): FieldFacts[] {
  return [...members].map(([name, profile]) => {
    const proposal = profile.propose();
    const sparse = profile.records < objects && { properties: { ...proposal.properties, 'das.sparse': true } };
    return { name, ...proposal, ...sparse };
  });
}
