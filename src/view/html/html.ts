import { htmlText } from '../../../generators/markup.ts';

/** Markup. Only the `html` tag makes it, so no text can become markup on its way to a page. */
class Html {
  readonly #text: string;

  constructor(text: string) {
    this.#text = text;
  }

  toString(): string {
    return this.#text;
  }
}

export type { Html };
export type Content = Html | string | number | false | null | undefined | readonly Content[];

function spelled(content: Content): string {
  if (content instanceof Html) return String(content);
  if (Array.isArray(content)) return content.map(spelled).join('');
  return content === false || content === null || content === undefined ? '' : htmlText(String(content));
}

/** Escapes all that is put in, for an element's content or a quoted attribute. */
export function html(parts: TemplateStringsArray, ...contents: Content[]): Html {
  return new Html(parts.map((part, index) => part.replace(/\n\s+/g, '\n') + spelled(contents[index])).join(''));
}
