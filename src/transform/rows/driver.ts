export interface Input {
  name: string;
  kind: 'number' | 'bigint' | 'boolean' | 'nested' | 'text';
}

export interface Output {
  name: string;
  isFloat: boolean;
  isNested: boolean;
}

/** Gives a returned value as something that JSON carries exactly. */
const TEXT_OF = `
  const exact = (number, { name, isFloat }) =>
    isFloat || !(Math.abs(number) > Number.MAX_SAFE_INTEGER) ? number
      : refuse(name + ' is a number past 2^53, which may have lost digits; use a BigInt or a string');
  const textOf = (value, column) => {
    if (typeof value === 'bigint' || typeof value === 'boolean') return '' + value;
    const { name, isFloat, isNested } = column;
    if (value === 0 && isFloat && 1 / value < 0) return '-0.0';
    if (typeof value === 'number') return isFloat || isFinite(value) ? '' + exact(value, column) : refuse(name + ' is NaN or infinite');
    if (typeof value === 'string') return value.isWellFormed() ? value : refuse(name + ' holds half of a character');
    if (value === null) return null;
    if (value === undefined) refuse(name + ' is undefined; return null for no value');
    if (value instanceof Date) return value.toISOString();
    if (!isNested || typeof value !== 'object') refuse(name + ' is an object or a function, and its column is no json, list or struct');
    return stringify(value, (_, inner) => {
      if (inner instanceof Map || inner instanceof Set) refuse(name + ' holds a Map or a Set; use an object or an array');
      if (typeof inner === 'object' || typeof inner === 'boolean') return inner;
      const text = textOf(inner, column);
      return typeof inner === 'number' && isFinite(inner) ? inner : text;
    });
  };`;

const READERS = { number: '+text', bigint: 'BigInt(text)', boolean: "text === 'true'", nested: 'parse(text)' };

/** A call costs QuickJS as much as a whole short function, so these values pass without one. */
const IS_PLAIN = `(typeof value === 'string' ? value.isWellFormed() : value === null || typeof value === 'number' && (value | 0) === value && value !== 0)`;

const quoted = JSON.stringify;

/**
 * A script for QuickJS, written out for these columns, as loops over them would take most of the time. It makes the
 * function that takes a JSON list of a batch's texts, row after row. That gives a JSON list for each column of the
 * result, and a last one with the rows' numbers. Its `at` is the number of the row in hand. What it throws as a string
 * is das's own finding, and holds no value.
 */
export function driverFor(inputs: Input[], outputs: Output[]): string {
  const members = inputs.map(
    ({ name, kind }) =>
      `[${quoted(name)}]: ${kind === 'text' ? 'texts[next++]' : `(text = texts[next++]) === null ? null : ${READERS[kind]}`}`,
  );
  const lists = [...outputs.map((_, index) => `list${index}`), 'numbers'];
  const additions = outputs.map(
    ({ name }, index) =>
      `value = result[${quoted(name)}]; list${index}[count] = ${IS_PLAIN} ? value : textOf(value, outputs[${index}]);`,
  );
  return `(transform) => {
  const { parse, stringify } = JSON, { keys } = Object, { isArray } = Array;
  const outputs = ${quoted(outputs)};
  const known = new Set(${quoted([...inputs, ...outputs].map(({ name }) => name))});
  const refuse = (finding) => { throw (run.finding = finding); };
  ${TEXT_OF}
  function run(batch) {
    const ${lists.map((list) => `${list} = []`)};
    let count = 0;
    const add = (result) => {
      if (typeof result !== 'object' || result === null || result instanceof Promise)
        refuse('the function must return a row, a list of rows or null, and not be async');
      // With as many keys as columns, an unknown one leaves a column undefined.
      if (count === 0 || keys(result).length !== ${outputs.length})
        for (const key in result) if (!known.has(key)) refuse('it returned a column that is not declared: ' + key);
      let value;
      ${additions.join('\n      ')}
      numbers[count++] = run.at;
    };
    let at = run.at++;
    for (let texts = parse(batch), next = 0, text; next < texts.length; ) {
      run.at = ++at;
      const result = transform({ ${members.join(', ')} });
      if (isArray(result)) for (const one of result) add(one);
      else if (result !== null) add(result);
    }
    return stringify([${lists}]);
  }
  run.at = 0;
  return run;
}`;
}
