import { MAX_PRECISION } from '../../../model/column-type.ts';
import { DOUBLE_DIGITS, significantDigits, survivesDouble } from '../../profile/digits.ts';
import { type Proposal, withEmptyAsNull } from '../../profile/guess.ts';
import { TextProfile } from '../../profile/text-profile.ts';
import type { QvdField } from './header.ts';
import type { QvdSymbol } from './symbols.ts';

const TEXT: Proposal = { type: { kind: 'text' } };
/** The types of a field that has no symbol to judge by. */
const BY_FORMAT = new Map<string, Proposal['type']>([
  ['INTEGER', { kind: 'integer', name: 'bigint' }],
  ['REAL', { kind: 'double' }],
  ['INTERVAL', { kind: 'double' }],
  ['FIX', { kind: 'decimal', precision: 18, scale: 4 }],
  ['MONEY', { kind: 'decimal', precision: 18, scale: 4 }],
  ['DATE', { kind: 'date' }],
  ['TIME', { kind: 'time' }],
  ['TIMESTAMP', { kind: 'timestamp' }],
]);

const roundingRemark = (places: number) =>
  `Qlik shows ${places} places, and holds more. To round it, set physicalType: decimal(18,${places}) and das.allow_lossy: true`;

/** Watches a field's symbols. What Qlik holds as text alone stays text, however much it looks like a number. */
export class SymbolProfile {
  readonly #field: QvdField;
  readonly #values: TextProfile;
  #numbers = 0;
  #labels = 0;
  #hasEmpty = false;
  #hasWords = false;
  #looksComputed = false;
  #allDoubles = true;

  constructor(field: QvdField) {
    this.#field = field;
    this.#values = new TextProfile(field.name);
  }

  observe({ number, text }: QvdSymbol, value: string): void {
    this.#values.observe(value);
    this.#hasEmpty ||= value === '';
    if (number === undefined) {
      // Qlik leaves a number with more digits than a double as text. Any other text is a null marker, or spoils the type.
      this.#hasWords ||= /\d/.test(value) && significantDigits(value).length < DOUBLE_DIGITS;
      this.#allDoubles &&= !/\d/.test(value);
      return;
    }
    this.#numbers++;
    if (text !== undefined && /^\D*\p{L}\D*$/u.test(text)) this.#labels++;
    if (Number.isNaN(Number(value))) return;
    const isLong =
      value.length > DOUBLE_DIGITS && significantDigits(value).length > DOUBLE_DIGITS && !Number.isSafeInteger(number);
    this.#looksComputed ||= isLong || (value !== text && /[eI]/.test(value));
    this.#allDoubles &&= !isLong || survivesDouble(value);
  }

  propose(): Proposal {
    const { format, symbols, decimals, tags } = this.#field;
    if (symbols === 0) return { type: BY_FORMAT.get(format) ?? TEXT.type };
    if (this.#numbers === 0 || this.#hasWords) return TEXT;
    if (this.#labels === this.#numbers)
      return {
        ...TEXT,
        remark: 'Each text stands for a number, which a numeric column of this physicalName would read.',
      };

    let proposal = this.#values.propose(new Set(), false);
    const { type } = proposal;
    const isAllNumbers = this.#numbers === symbols;
    const isNumber = ['integer', 'decimal', 'double'].includes(type.kind);
    const isMoney = format === 'FIX' || format === 'MONEY';
    const isMeasure = format === 'REAL' || format === 'INTERVAL';
    if (this.#allDoubles && (this.#looksComputed ? isNumber || isAllNumbers : isMeasure && isNumber))
      proposal = { ...proposal, type: { kind: 'double' }, ...(isMoney && { remark: roundingRemark(decimals) }) };
    else if (isMoney && (type.kind === 'integer' || (type.kind === 'decimal' && type.scale < decimals)))
      proposal = {
        ...proposal,
        type: { kind: 'decimal', precision: MAX_PRECISION, scale: Math.min(Math.max(decimals, 2), 16) },
      };
    else if (type.kind === 'date' && format === 'TIMESTAMP' && !tags.includes('$date'))
      proposal = { ...proposal, type: { kind: 'timestamp' } };
    return this.#hasEmpty && proposal.type.kind !== 'text' ? withEmptyAsNull(proposal) : proposal;
  }
}
