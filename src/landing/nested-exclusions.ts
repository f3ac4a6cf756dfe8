import type { Contract } from '../model/contract.ts';
import { foldHeader } from '../model/fields.ts';
import { pathSteps } from '../model/json.ts';
import { isSlipOf } from '../model/names.ts';
import { columnsRead } from '../model/nested.ts';
import { failure } from '../model/problem.ts';
import type { Rewrite } from '../model/source.ts';
import { type Place, withoutMembers } from './without-members.ts';

interface Exclusion {
  /** As the contract spells it. */
  name: string;
  /** Folded, from the field down. */
  steps: string[];
  isFound: boolean;
}

/** An object that is keyed by ids has new names without end. */
const MOST_REMEMBERED = 1000;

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
    const suspects = new Map<Exclusion, string>();
    const top = this.#placeOf([field], suspects);
    if (!top.rewrite) return undefined;
    const prune = (text: string) => {
      if (!/^\s*[[{]/.test(text)) return text;
      const pruned = withoutMembers(valid(text, [field]), top);
      for (const [{ name, isFound }, similar] of suspects) if (!isFound) throw nearMiss(this.#contract, name, similar);
      return pruned;
    };
    return Object.assign(prune, { prunes: true });
  }

  /** Each path is judged once, as folding and comparing its names costs far more than reading a member. */
  #placeOf(path: string[], suspects: Map<Exclusion, string>): Place {
    const steps = path.map(foldHeader);
    const hits = this.#all.filter((one) => agree(one.steps, steps));
    const isMeant = hits.length > 0 || this.#read.some((read) => agree(read, steps));
    const missed = isMeant ? [] : this.#all.filter((one) => isNear(one.steps, steps));
    const ways = this.#all.flatMap((one) =>
      one.steps.length > steps.length ? [one.steps.slice(0, steps.length)] : [],
    );
    const members = new Map<string, Place>();
    const below = (quoted: string) => {
      let member = members.get(quoted);
      if (member) return member;
      member = this.#placeOf([...path, JSON.parse(quoted)], suspects);
      if (members.size < MOST_REMEMBERED) members.set(quoted, member);
      return member;
    };
    // JSON can stand inside a string, as each item of PostgreSQL's jsonb[] does.
    const rewrite = (quoted: string) =>
      JSON_IN_STRING.test(quoted) ? JSON.stringify(withoutMembers(valid(JSON.parse(quoted), path), place)) : quoted;
    const place: Place = {
      below: ways.some((way) => isNear(way, steps)) ? below : undefined,
      rewrite: ways.some((way) => agree(way, steps)) ? rewrite : undefined,
      isDropped() {
        for (const hit of hits) hit.isFound = true;
        for (const one of missed) suspects.set(one, path.join('.'));
        return hits.length > 0;
      },
    };
    return place;
  }
}

function valid(json: string, path: string[]): string {
  try {
    JSON.parse(json);
    return json;
  } catch {
    const message = `das.exclude leads into ${path.join('.')}, which holds JSON that is not valid; nothing was landed`;
    throw failure('unreadable', message);
  }
}
