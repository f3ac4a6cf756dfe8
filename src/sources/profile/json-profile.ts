import type { FieldFacts } from '../../model/source.ts';
import { JsonScanner, OPEN_LIST, OPEN_OBJECT } from '../records/json-scanner.ts';
import { RecordFields } from '../records/record-fields.ts';
import { hasOneSpelling, keyCandidates } from './key-profile.ts';
import { NestedSecrets } from './nested-secrets.ts';
import { fieldsOf, ValueProfile } from './value-profile.ts';

/** Watches JSON records, and proposes their fields and a key. */
export class JsonProfile {
  records = 0;
  readonly #resource: string;
  readonly #fields = new Map<string, ValueProfile>();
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
      const [first, end] = [scanner.bytes[at] ?? 0, this.#field(name).observe(scanner, at)];
      const isNested = first === OPEN_OBJECT || first === OPEN_LIST;
      if (isNested) this.#secrets.observe(name, JSON.parse(scanner.text(at, end) ?? ''));
      return end;
    });
  }

  propose(): { fields: FieldFacts[]; key: string[]; nestedSecrets: string[] } {
    const fields = fieldsOf(this.#fields, this.records);
    const key = keyCandidates(this.#resource, [...this.#fields.keys()]).find((name) => {
      const [profile, facts] = [this.#fields.get(name), fields.find((field) => field.name === name)];
      return hasOneSpelling(facts) && profile?.isFilled && profile.uniqueness.holds;
    });
    return { fields, key: key === undefined ? [] : [key], nestedSecrets: this.#secrets.paths };
  }

  #field(name: string): ValueProfile {
    const known = this.#fields.get(name);
    if (known) return known;
    this.#names.named(name);
    const profile = new ValueProfile(name, keyCandidates(this.#resource, [name]).length > 0);
    this.#fields.set(name, profile);
    return profile;
  }
}
