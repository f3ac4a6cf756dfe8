import { grouped } from '../../../model/names.ts';
import { keyCandidates, Uniqueness } from '../../profile/key-profile.ts';
import { TextProfile } from '../../profile/text-profile.ts';
import { MAX_FIELDS } from '../../records/record-fields.ts';
import { type Element, textOf } from './element.ts';
import { XmlFault } from './xml-parser.ts';

/** What the elements or attributes at one path in the records have been like. */
export class Shape {
  readonly name: string;
  readonly steps: string[];
  readonly children = new Map<string, Shape>();
  readonly profile: TextProfile;
  readonly uniqueness: Uniqueness | undefined;
  count = 0;
  /** How many of its parents had one. */
  parents = 0;
  hasText = false;
  /** Some had elements in them, and no text. */
  holdsOthers = false;
  readonly #all: { resource: string; shapes: number };
  #lastParent = 0;

  constructor(steps: string[], all: { resource: string; shapes: number }) {
    if (all.shapes++ > MAX_FIELDS) {
      throw new XmlFault(
        `the records have more than the limit of ${grouped(MAX_FIELDS)} different elements and attributes`,
        'check that xpath names the element that repeats',
      );
    }
    const name = steps.join('.');
    this.name = steps.at(-1) ?? '';
    this.steps = steps;
    this.profile = new TextProfile(name);
    this.uniqueness = steps.length === 1 && keyCandidates(all.resource, [name]).length ? new Uniqueness() : undefined;
    this.#all = all;
  }

  get repeats(): boolean {
    return this.count > this.parents;
  }

  /** Takes one more element, by what is in it. */
  observe(text: string | null | undefined, children: readonly Element[] = []): void {
    this.count++;
    const value = trimmed(text ?? '');
    this.holdsOthers ||= text === undefined;
    this.hasText ||= value !== '';
    this.profile.observe(value);
    this.uniqueness?.observe(value);
    for (const element of children) {
      let child = this.children.get(element.name);
      if (!child) this.children.set(element.name, (child = new Shape([...this.steps, element.name], this.#all)));
      if (child.#lastParent !== this.count) child.parents++;
      child.#lastParent = this.count;
      child.observe(textOf(element), element.children);
    }
  }
}

/** As promote trims XML. */
const trimmed = (text: string) =>
  text.trim() === text ? text : text.replace(/^[ \t\n\r\u00a0]+|(?<![ \t\n\r\u00a0])[ \t\n\r\u00a0]+$/g, '');
