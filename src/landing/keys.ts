// The names inside a resource's folder. This is a stored format: see adrs/0001-landing-format.md.

const LOAD_RECORD = /^_loads\/(\d+)\/(plan|manifest|slice|verdict)(?:-(\d+))?\.json$/;
const PART = /^(_extracted_on=[\d-]+\/(\d+)-(\d+)-\d+)(?:-(\d+))?\.jsonl\.gz$/;

export const ERASURES = '_erasures';
export const SUMMARY = '_loads/summary.json.gz';

const padded = (number: number, width = 6) => String(number).padStart(width, '0');
const ofLoad = (load: number, name: string) => `_loads/${padded(load, 8)}/${name}.json`;

export const planKey = (load: number) => ofLoad(load, 'plan');
export const manifestKey = (load: number) => ofLoad(load, 'manifest');
export const receiptKey = (load: number, slice: number) => ofLoad(load, `slice-${padded(slice)}`);
export const verdictKey = (load: number, number: number) => ofLoad(load, `verdict-${padded(number)}`);
export const erasureKey = (number: number) => `${ERASURES}/${padded(number)}.json`;

export function partKey(day: string, load: number, slice: number, index: number): string {
  return `_extracted_on=${day}/${padded(load, 8)}-${padded(slice)}-${padded(index)}.jsonl.gz`;
}

/** A part that is rewritten gets a new name, so that it and its manifest need not change at the same moment. */
export function nextEditionKey(key: string): string {
  const [, stem, , , edition = 0] = PART.exec(key) ?? [];
  return `${stem}-${Number(edition) + 1}.jsonl.gz`;
}

export function asPart(key: string): { load: number; slice: number } | undefined {
  const [, , load, slice] = PART.exec(key) ?? [];
  return load ? { load: Number(load), slice: Number(slice) } : undefined;
}

export function asLoadRecord(key: string): { load: number; kind: string; number: number } | undefined {
  const [, load, kind, number] = LOAD_RECORD.exec(key) ?? [];
  return kind ? { load: Number(load), kind, number: Number(number) } : undefined;
}

export const isReadOnOpening = (key: string) =>
  /^_loads\/\d+\/(manifest|verdict-\d+)\.json$/.test(key) || isErasure(key);

export const isErasure = (key: string) => /^_erasures\/\d+\.json$/.test(key);
