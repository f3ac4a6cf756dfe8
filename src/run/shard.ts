import { createHash } from 'node:crypto';
import { failure } from '../model/problem.ts';

/**
 * Whether a resource belongs to a shard such as `2/8`. Its own name alone decides, so that machines agree even where
 * one has a contract that another has not got yet.
 */
export function inShard(shard: string | undefined): (resource: string) => boolean {
  if (shard === undefined) return () => true;
  const [, number = 0, count = 0] = /^(\d{1,6})\/(\d{1,6})$/.exec(shard)?.map(Number) ?? [];
  if (number < 1 || number > count)
    throw failure('usage', `there is no shard ${shard}`, { help: 'write it like 2/8; those go from 1/8 to 8/8' });
  return (resource) => createHash('sha256').update(resource.normalize()).digest().readUInt32BE() % count === number - 1;
}
