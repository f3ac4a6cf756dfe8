import { MAX_PRECISION } from '../../model/column-type.ts';
import { snakeCase } from '../../model/names.ts';
import type { FieldFacts } from '../../model/source.ts';
import { JsonScanner, OPEN_LIST, OPEN_OBJECT, QUOTE } from '../records/json-scanner.ts';
import { RecordFields } from '../records/record-fields.ts';
import { keyCandidates, Uniqueness } from './key-profile.ts';
import { NestedSecrets } from './nested-secrets.ts';
import { MONEY_NAME, SHORT_EXPONENT } from './number-guesses.ts';
import { TextProfile } from './text-profile.ts';

type Proposal = Omit<FieldFacts, 'name'>;
type Kind = 'string' | 'number' | 'boolean' | 'nested';

const TICKS = /^\/Date\(-?\d+([+-]\d+)?\)\/$/;
/** Past this many digits, a number was most likely printed from a double. */
const DOUBLE_DIGITS = 15;

/** What the values of one field have been. */
class FieldProfile {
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
  readonly #mayBeKey: boolean;
  readonly #isMoney: boolean;

  constructor(name: string, mayBeKey: boolean) {
    this.#text = new TextProfile(name);
    this.#mayBeKey = mayBeKey;
    this.#isMoney = MONEY_NAME.test(snakeCase(name));
  }

  observe(kind: Kind, given: string | null): void {
    this.records++;
    this.#hasGap ||= given === null || kind === 'nested';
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
    if (kind !== 'nested') this.#text.observe(text);
  }

  get isFilled(): boolean {
    return !this.#hasGap;
  }

  propose(): Proposal {
    const [kind = 'string', other] = this.#kinds;
    if (this.#kinds.has('nested')) return { type: { kind: 'json' } };
    if (other || this.#kinds.size === 0) return { type: { kind: 'text' } };
    if (kind === 'boolean') return { type: { kind } };
    const guess = this.#text.propose(new Set(), false);
    return kind === 'number' ? this.#number(guess) : this.#string(guess);
  }

  /** A service that quotes digits means them as text, unless they have a fraction: that is how money is sent. */
  #string(guess: Proposal): Proposal {
    const proposal: Proposal = this.#allTicks ? { type: { kind: 'timestamptz' } } : guess;
    const { kind } = proposal.type;
    if (kind === 'text') return proposal;
    if (this.#hasPadded || ['integer', 'double', 'boolean'].includes(kind)) return { type: { kind: 'text' } };
    if (!this.#hasEmpty) return proposal;
    const markers = [proposal.properties?.['das.null_values'] ?? [], ''].flat();
    return { ...proposal, properties: { ...proposal.properties, 'das.null_values': markers } };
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
    const digits = (number: string) => number.replace(/e.*|\D/gi, '').replace(/^0+|0+$/g, '');
    this.#looksComputed ||= exponent !== undefined || fraction !== '';
    this.#allDoubles &&= Number.isFinite(Number(text)) && digits(text) === digits(Number(text).toExponential());
  }
}

/** Watches JSON records, and proposes their fields and a key. */
export class JsonProfile {
  records = 0;
  readonly #resource: string;
  readonly #fields = new Map<string, FieldProfile>();
  readonly #secrets = new NestedSecrets();
  /** Holds the limit on how many there may be. */
  readonly #names = new RecordFields({});

  /** The resource's name hints at what its key is called. */
  constructor(resource: string) {
    this.#resource = resource;
  }

  /** Takes valid JSON, and passes over what is no object. */
  observe(record: Buffer | string): void {
    const scanner = new JsonScanner(typeof record === 'string' ? Buffer.from(record) : record);
    const start = scanner.space(0);
    if (scanner.bytes[start] !== OPEN_OBJECT) return;
    this.records++;
    scanner.members(start, (name, at) => {
      const [first, end] = [scanner.bytes[at] ?? 0, scanner.value(at)];
      const isNested = first === OPEN_OBJECT || first === OPEN_LIST;
      const kind = isNested ? 'nested' : first === QUOTE ? 'string' : first < OPEN_LIST ? 'number' : 'boolean';
      this.#field(name).observe(kind, isNested ? '' : scanner.text(at, end));
      if (isNested) this.#secrets.observe(name, JSON.parse(scanner.text(at, end) ?? ''));
      return end;
    });
  }

  propose(): { fields: FieldFacts[]; key: string[]; nestedSecrets: string[] } {
    const fields = [...this.#fields].map(([name, profile]) => {
      const proposal = profile.propose();
      const sparse = profile.records < this.records && { properties: { ...proposal.properties, 'das.sparse': true } };
      return { name, ...proposal, ...sparse };
    });
    const key = keyCandidates(this.#resource, [...this.#fields.keys()]).find((name) => {
      const [profile, facts] = [this.#fields.get(name), fields.find((field) => field.name === name)];
      const hasOneSpelling = !facts?.properties && ['text', 'integer'].includes(facts?.type.kind ?? '');
      return hasOneSpelling && profile?.isFilled && profile.uniqueness.holds;
    });
    return { fields, key: key === undefined ? [] : [key], nestedSecrets: this.#secrets.paths };
  }

  #field(name: string): FieldProfile {
    const known = this.#fields.get(name);
    if (known) return known;
    this.#names.named(name);
    const profile = new FieldProfile(name, keyCandidates(this.#resource, [name]).length > 0);
    this.#fields.set(name, profile);
    return profile;
  }
}
