const STAMP = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d)(:\d\d)?(\.\d+)?(?: ?(?:(Z)|([+-]\d\d):?(\d\d)?))?)?$/;

export interface Stamp {
  /** `YYYY-MM-DD HH:MM:SS` */
  local: string;
  /** Empty, or it starts with the point. */
  fraction: string;
  /** `±HH:MM`, or empty. */
  zone: string;
}

/** An ISO date or timestamp, in one spelling. Undefined for other text, and for a day that the calendar lacks. */
export function parseStamp(text: string): Stamp | undefined {
  const [, day = '', minute = '00:00', second = ':00', fraction = '', utc, hours, rest = '00'] = STAMP.exec(text) ?? [];
  if (new Date(day).toJSON()?.slice(0, 10) !== day) return undefined;
  return { local: `${day} ${minute}${second}`, fraction, zone: utc ? '+00:00' : hours ? `${hours}:${rest}` : '' };
}
