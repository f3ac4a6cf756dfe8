// These scripts run inside QuickJS, which has no files, network, environment or timers to begin with.

/** Takes away the rest of what differs between runs and machines: chance, the clock and the time zone. */
export const STEADY = String.raw`(() => {
  const refuse = (what) => { throw new Error(what + ' would differ from run to run'); };
  Math.random = () => refuse('Math.random()');
  const Real = Date;
  const ISO = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(?:Z|([+-]\d\d):?(\d\d)?)?)?$/;
  const realParse = Real.parse;
  const parse = (text) => {
    const [, day, time = '00:00', hours = '+00', minutes = '00'] = ISO.exec(text) ?? [];
    return day ? realParse(day + 'T' + time + hours + ':' + minutes) : NaN;
  };
  const now = () => refuse('the current time');
  const timeOf = (parts) => parts.length > 1 ? Real.UTC(...parts) : typeof parts[0] === 'string' ? parse(parts[0]) : +parts[0];
  const dates = Real.prototype;
  for (const name of Object.getOwnPropertyNames(dates)) {
    if (name.includes('etUTC')) dates[name.replace('UTC', '')] = dates[name];
    if (/^to(Date|Time)?String$/.test(name)) dates[name] = dates.toISOString;
  }
  // QuickJS has them, and passes over the locale and the options.
  for (const kind of [dates, Number.prototype, BigInt.prototype])
    for (const name of ['toLocaleString', 'toLocaleDateString', 'toLocaleTimeString'])
      if (name in kind) kind[name] = () => { throw new Error(name + '() needs Intl, which a row function has not'); };
  delete dates.getYear;
  delete dates.setYear;
  dates.getTimezoneOffset = () => 0;
  globalThis.Date = dates.constructor = new Proxy(Object.assign(Real, { now, parse }), {
    apply: now,
    construct: (_, parts) => (parts.length ? new Real(timeOf(parts)) : now()),
  });
})()`;

/**
 * Makes the function that takes a batch of rows and gives their results, both as JSON lists of lists of texts. Its `at`
 * is the number of the row in hand. What it throws as a string is das's own finding, and holds no value.
 */
export const DRIVER = `(transform, inputs, outputs) => {
  const { parse, stringify } = JSON;
  const READERS = { number: Number, bigint: BigInt, boolean: (text) => text === 'true', nested: parse };
  const readers = inputs.map(({ kind }) => READERS[kind]);
  const [names, wanted] = [inputs, outputs].map((columns) => columns.map(({ name }) => name));
  const known = new Set([...names, ...wanted]);
  const refuse = (finding) => { throw (run.finding = finding); };

  const exact = (number, { name, isFloat }) =>
    isFloat || !(Math.abs(number) > Number.MAX_SAFE_INTEGER) ? number
      : refuse(name + ' is a number past 2^53, which may have lost digits; use a BigInt or a string');
  const textOf = (value, column) => {
    const { name, isNested } = column;
    if (typeof value === 'string') return value.isWellFormed() ? value : refuse(name + ' holds half of a character');
    if (value === 0 && column.isFloat && 1 / value < 0) return '-0.0';
    if (typeof value === 'number') return isFinite(value) || column.isFloat ? '' + exact(value, column) : refuse(name + ' is NaN or infinite');
    if (typeof value === 'bigint' || typeof value === 'boolean') return '' + value;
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
  };
  const lineOf = (result) => {
    if (typeof result !== 'object' || result === null || result instanceof Promise)
      refuse('the function must return a row, a list of rows or null, and not be async');
    for (const key in result) if (!known.has(key)) refuse('it returned a column that is not declared: ' + key);
    const line = [];
    for (let index = 0; index < wanted.length; index++) line.push(textOf(result[wanted[index]], outputs[index]));
    line.push(run.at);
    return line;
  };
  function run(batch) {
    const lines = [];
    const first = run.at + 1;
    run.at = first;
    parse(batch).forEach((texts, nth) => {
      run.at = first + nth;
      const row = {};
      for (let index = 0; index < names.length; index++) {
        const text = texts[index], read = readers[index];
        row[names[index]] = read && text !== null ? read(text) : text;
      }
      const result = transform(row);
      if (Array.isArray(result)) for (const one of result) lines.push(lineOf(one));
      else if (result !== null) lines.push(lineOf(result));
    });
    return stringify(lines);
  }
  run.at = 0;
  return run;
}`;
