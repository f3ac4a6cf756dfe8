import { child, type Element, nameOf } from '../../http/xml-element.ts';
import type { Schemas } from './schemas.ts';

export interface Wording {
  label?: string;
  description?: string;
}

/** What people call a set, type or property, by v4's annotations, SAP's attributes or v2's documentation. */
export function wordingOf(schemas: Schemas, element: Element, target: string): Wording {
  const term = (name: string) => schemas.annotation(element, target, name);
  const documentation = (name: string) => child(child(element, 'Documentation'), name)?.text;
  // `{i18n>Title}` is the key of a text that the server did not look up.
  const firstTelling = (...texts: (string | undefined)[]) =>
    texts.map((text) => text?.trim()).find((text) => text && text !== nameOf(element) && !/^\{.*>.*\}$/.test(text));
  const label = firstTelling(term('Label'), element.attributes.label);
  const description = firstTelling(
    term('Description'),
    term('LongDescription'),
    term('QuickInfo'),
    element.attributes.quickinfo,
    documentation('LongDescription'),
    documentation('Summary'),
  );
  return { label, description };
}
