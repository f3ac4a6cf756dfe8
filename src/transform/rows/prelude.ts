/**
 * A script for QuickJS, which has no files, network, environment or timers to begin with. It takes away the rest of
 * what differs between runs and machines: chance, the clock and the time zone.
 */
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
