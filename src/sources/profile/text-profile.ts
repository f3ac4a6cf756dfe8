import { isNamedLikeSecret, snakeCase } from '../../model/names.ts';
import { isoDates, packedDates, spelledDateFamilies } from './date-guesses.ts';
import { type Guess, matching, type Proposal } from './guess.ts';
import { MONEY_NAME, numbers, plainNumberShape, scientific } from './number-guesses.ts';

const NULL_MARKER = /^(null|n\/a|#n\/a|na|nan|none|nil|\\n|-+|\*+)$/i;
const CODE_NAME =
  /(^|_)(zip|zipcode|postal|postcode|plz|phone|tel|telephone|mobile|fax|iban|ean|gtin|upc|isbn|sku|ssn|version|ip|ip_address)(_code|_no|_number)?$/;
const DATE_NAME = /(^|_)(date|datum|day|dt)(_|$)|dat(e|um)$/;
/** What MySQL and SAP write for no date. */
const NO_DATE = /^(0000-00-00( 00:00:00)?|00[./]00[./]0000)$/;

/** Watches every value of a text column, and proposes the narrowest kind of type that bends none of them. */
export class TextProfile {
  /** Families in order of preference. Within one, two survivors are rivals. */
  #families: Guess[][];
  readonly #markers = new Set<string>();
  readonly #isMoney: boolean;
  readonly #isDate: boolean;
  readonly #shapes = new Set<number>();
  #example: string | undefined;
  #last = '';
  #hasPointAndThree = false;
  #hasOtherFraction = false;
  #hasMark = false;
  #plainNumbers: Guess | undefined;
  #packedDates: Guess | undefined;
  readonly #isoDates = isoDates(false);

  constructor(field: string) {
    const name = snakeCase(field);
    const isCode = CODE_NAME.test(name) || isNamedLikeSecret(field);
    this.#isDate = DATE_NAME.test(name);
    this.#packedDates = this.#isDate ? packedDates() : undefined;
    this.#isMoney = MONEY_NAME.test(name);
    this.#plainNumbers = isCode ? undefined : numbers(name);
    this.#families = [
      ...(this.#plainNumbers ? [[this.#plainNumbers], [numbers(name, '.'), numbers(name, ',')], [scientific()]] : []),
      [matching(/^(true|false)$/i, { kind: 'boolean' })],
      [this.#isoDates],
      [isoDates(true)],
      [matching(/^([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{1,6})?$/, { kind: 'time' })],
      ...spelledDateFamilies(),
    ];
  }

  observe(value: string, isNative = false): void {
    if (value === '' || value === this.#last || this.#families.length === 0) return;
    if (!isNative) this.#last = value;
    if ((value.length <= 5 && NULL_MARKER.test(value)) || this.#isNoDate(value)) {
      this.#markers.add(value);
      return;
    }
    if (!this.#packedDates?.accepts(value, isNative)) this.#packedDates = undefined;
    // Once a value is a valid ISO date, the other guesses can tell no more of it than its length and its T.
    const isIso = this.#families[0]?.[0] === this.#isoDates && this.#isoDates.accepts(value);
    const ownShape = isIso ? 2 ** 16 + value.length * 2 + Number(value[10] === 'T') : plainNumberShape(value);
    const shape = isNative ? -ownShape : ownShape;
    if (this.#shapes.has(shape)) return;
    if (shape !== 0) this.#shapes.add(shape);
    this.#example ??= value;
    this.#hasMark ||= !isNative && /[.,]/.test(value);
    if (!isNative && !this.#hasOtherFraction && value.includes('.')) {
      if (/^-?[1-9]\d{0,2}\.\d{3}$/.test(value)) this.#hasPointAndThree = true;
      else this.#hasOtherFraction = true;
    }
    if (this.#families.every((family) => family.every((guess) => guess.accepts(value, isNative)))) return;
    this.#families = this.#families
      .map((family) => family.filter((guess) => guess.accepts(value, isNative)))
      .filter((family) => family.length > 0);
  }

  #isNoDate(value: string): boolean {
    return value.startsWith('00') && (NO_DATE.test(value) || (value === '00000000' && this.#packedDates !== undefined));
  }

  /** What this column proves about how its file spells numbers or dates. */
  get evidence(): string | undefined {
    const [family = []] = this.#families;
    const [only, rival] = family;
    if (only === this.#plainNumbers) return this.#hasOtherFraction ? only?.setting : undefined;
    return rival || this.#example === undefined ? undefined : only?.setting;
  }

  /** `evidence` is that of all the file's columns. `commaIsFree` says that the comma is not its delimiter. */
  propose(evidence: ReadonlySet<string | undefined>, commaIsFree: boolean): Proposal {
    const text: Proposal = { type: { kind: 'text' } };
    let [rivals = []] = this.#packedDates ? [[this.#packedDates]] : this.#families;
    if (rivals.length === 0 && this.#isMoney)
      return { ...text, remark: 'Kept as text, because not all of its values are plain numbers.' };
    if (this.#example === undefined || rivals.length === 0) return text;
    // 1.234 reads as a plain number, but in a file with decimal commas it is a thousand and more.
    const withComma = this.#families[1]?.find((guess) => guess.setting?.includes('","'));
    const doubtful = rivals[0] === this.#plainNumbers && this.#hasPointAndThree && !this.#hasOtherFraction;
    if (doubtful && withComma && (commaIsFree || evidence.has(withComma.setting))) rivals = [...rivals, withComma];

    const proven = rivals.filter((guess) => evidence.has(guess.setting));
    // `5-` and `1 000` are the same under either decimal mark.
    const isMoot = !this.#hasMark && proven.length !== 1 && rivals[0]?.setting?.includes('decimal_mark');
    const [chosen, other] = isMoot ? rivals.slice(0, 1) : rivals.length > 1 ? proven : rivals;
    if (!chosen || other) {
      const choices = rivals.map((guess) => guess.setting).join(' or ');
      return {
        ...text,
        remark: `Kept as text, because its values can be read two ways. To type it, set physicalType and ${choices}`,
      };
    }
    const proposal = chosen.propose();
    if (this.#isDate && chosen === this.#plainNumbers && /^[2-6]\d{4}(\.|$)/.test(this.#example))
      proposal.remark =
        "These may be a spreadsheet's day numbers. To get dates, format the column as dates and save again.";
    if (this.#markers.size === 0 || proposal.type.kind === 'text') return proposal;
    const markers = [...this.#markers].sort();
    const remark = `${proposal.remark ?? ''} These are read as NULL: ${markers.join(' ')}`.trim();
    return { ...proposal, remark, properties: { ...proposal.properties, 'das.null_values': markers } };
  }
}
