import type { Contract } from '../model/contract.ts';
import { foldHeader } from '../model/fields.ts';
import { pathSteps, withoutMembers } from '../model/json.ts';
import { isSlipOf } from '../model/names.ts';
import { columnsRead } from '../model/nested.ts';
import { failure } from '../model/problem.ts';
import type { Rewrite } from '../model/source.ts';

interface Exclusion {
  /** As the contract spells it. */
  name: string;
  /** Folded, from the field down. */
  steps: string[];
  isFound: boolean;
}

/** A string's token that opens an object with a member, maybe inside lists. */
const JSON_IN_STRING = /^"(?:[ []|\\[nrt])*\{(?: |\\[nrt])*\\"/;

/** A path holds for every item of a list, whatever stands between its brackets. */
const stepsOf = (name: string) => pathSteps(name.replace(/\[(\*|\d*)\]/g, '')).map(foldHeader);

const agree = (a: readonly string[], b: readonly string[], same = (x: string, y: string) => x === y) =>
  a.length === b.length && a.every((step, index) => same(step, b[index] ?? ''));

const isNear = (a: string[], b: string[]) => a[0] === b[0] && agree(a, b, isSlipOf);

export function nearMiss({ id, file }: Contract, name: string, similar: string) {
  return failure('missingField', `${id}: the source has no field ${name} to exclude; nothing was landed`, {
    place: file,
    help: `if ${similar} is meant, write that in das.exclude; if not, take ${name} out of it`,
  });
}

/** The entries of `das.exclude` that lead into a field, as `login.password` does, over one read of a resource. */
export class NestedExclusions {
  readonly #contract: Contract;
  readonly #all: Exclusion[];
  /** The paths that columns read, which are meant to land. */
  readonly #read: string[][];

  constructor(contract: Contract) {
    this.#contract = contract;
    this.#all = contract.exclude
      .map((name) => ({ name, steps: stepsOf(name), isFound: false }))
      .filter(({ steps }) => steps.length > 1);
    this.#read = columnsRead(contract).flatMap(({ fields, path }) =>
      fields.map((field) => [field, ...path.filter((step) => !/^\d+$/.test(step))].map(foldHeader)),
    );
  }

  leadsInto(entry: string, fields: readonly string[]): boolean {
    const first = this.#all.find(({ name }) => name === entry)?.steps[0];
    return first !== undefined && fields.some((field) => foldHeader(field) === first);
  }

  /** Those that have taken nothing out so far. */
  get unused(): string[] {
    return this.#all.filter(({ isFound }) => !isFound).map(({ name }) => name);
  }

  /** Refuses a path whose first step misspells one of the fields that land. */
  check(fields: readonly string[], landing: readonly string[]): void {
    const present = new Set(fields.map(foldHeader));
    for (const exclusion of this.#all) {
      const [first = ''] = exclusion.steps;
      // A flat field can have a dot in its name.
      if (present.has(foldHeader(exclusion.name))) exclusion.isFound = true;
      if (exclusion.isFound || present.has(first) || this.#read.some(([field]) => field === first)) continue;
      const similar = landing.find((field) => isSlipOf(first, foldHeader(field)));
      if (similar !== undefined)
        throw nearMiss(this.#contract, exclusion.name, [similar, ...pathSteps(exclusion.name).slice(1)].join('.'));
    }
  }

  /** What takes the excluded members out of the JSON in a field, if it has any. */
  pruning(field: string): Rewrite | undefined {
    if (!this.#goesBelow([field])) return undefined;
    const prune = (text: string) => {
      if (!/^\s*[[{]/.test(text)) return text;
      const suspects = new Map<Exclusion, string>();
      const pruned = this.#prune(text, [field], suspects);
      for (const [{ name, isFound }, similar] of suspects) if (!isFound) throw nearMiss(this.#contract, name, similar);
      return pruned;
    };
    return Object.assign(prune, { prunes: true });
  }

  #goesBelow(path: readonly string[]): boolean {
    const above = path.map(foldHeader);
    return this.#all.some(({ steps }) => steps.length > above.length && agree(above, steps.slice(0, above.length)));
  }

  #prune(json: string, above: string[], suspects: Map<Exclusion, string>): string {
    refuseInvalid(json, above.join('.'));
    const drops = (path: readonly string[]) => {
      const steps = [...above, ...path].map(foldHeader);
      const hits = this.#all.filter((exclusion) => agree(exclusion.steps, steps));
      for (const hit of hits) hit.isFound = true;
      const missed = !hits.length && this.#all.find((one) => !one.isFound && isNear(one.steps, steps));
      if (missed && !this.#read.some((read) => agree(read, steps))) suspects.set(missed, [...above, ...path].join('.'));
      return hits.length > 0;
    };
    // JSON can stand inside a string, as each item of PostgreSQL's jsonb[] does.
    const inString = (token: string, path: readonly string[]) =>
      JSON_IN_STRING.test(token) && this.#goesBelow([...above, ...path])
        ? JSON.stringify(this.#prune(JSON.parse(token), [...above, ...path], suspects))
        : token;
    return withoutMembers(json, drops, inString);
  }
}

function refuseInvalid(json: string, field: string): void {
  try {
    JSON.parse(json);
  } catch {
    throw failure(
      'unreadable',
      `das.exclude leads into ${field}, which holds JSON that is not valid; nothing was landed`,
    );
  }
}
