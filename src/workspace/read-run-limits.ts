import type { YamlFile } from './yaml-file.ts';

const MEGABYTE = 2 ** 20;
const DEFAULT_WORKERS = 4;
const LEAST_MEMORY = 512 * MEGABYTE;
/** What Node, das and the drivers take before any row is read. */
const PROGRAM_BYTES = 192 * MEGABYTE;
/** A slice's buffers, from the driver's to the parts that are being packed. */
const SLICE_BYTES = 80 * MEGABYTE;

export interface RunLimits {
  /** How many resources are worked on at the same time. */
  workers: number;
  /** Under a memory budget: how many slices may be read at the same time in all, and the warehouse's bytes. */
  slices?: number;
  warehouseBytes?: number;
}

export interface WrittenLimits {
  /** Text, where it comes from a variable. */
  workers?: number | string;
  memory?: string;
}

export function readRunLimits(
  file: YamlFile,
  { workers: written = DEFAULT_WORKERS, memory }: WrittenLimits,
): RunLimits {
  const workers = Number(written);
  if (!Number.isInteger(workers) || workers < 1 || workers > 64)
    file.report(['limits', 'workers'], 'workers must be a whole number from 1 to 64');
  if (memory === undefined) return { workers };
  const [, amount, unit = ''] = /^(\d{1,6}(?:\.\d+)?) ?([MG])i?B?$/i.exec(memory) ?? [];
  const bytes = Number(amount) * (unit.toUpperCase() === 'G' ? 1024 : 1) * MEGABYTE;
  if (!(bytes >= LEAST_MEMORY))
    file.report(['limits', 'memory'], 'memory must be 512MB or more', 'write it like 768MB or 4GB');
  const slices = Math.floor((bytes - PROGRAM_BYTES) / SLICE_BYTES);
  // DuckDB's own count leaves out some of what it takes.
  return { workers: Math.min(workers, slices), slices, warehouseBytes: Math.floor(0.8 * (bytes - PROGRAM_BYTES)) };
}
