import { test } from 'vitest';
import { liveThroughNights } from './model/nights.js';
import { seeds } from './model/random.js';
import { csvDriver, parts, single, snapshots } from './model/sources.js';

const RESOURCES = [
  { name: 'keyed file', source: single, keyed: true },
  { name: 'keyless file', source: single, keyed: false },
  { name: 'file with a cursor', source: single, keyed: true, cursor: true },
  { name: 'keyed parts', source: parts, parts: true, keyed: true },
  { name: 'keyless parts', source: parts, parts: true, keyed: false },
  { name: 'parts with a cursor', source: parts, parts: true, keyed: true, cursor: true },
  { name: 'snapshots', source: snapshots, keyed: true },
];

for (const [index, resource] of RESOURCES.entries()) {
  // Even seeds use dead letters, so even with one seed each the resources take turns at them.
  test.each(seeds(1).map((seed) => seed + index))(
    `${resource.name}, seed %i: random nights match the model, and a rebuild matches them`,
    (seed) => liveThroughNights(resource, csvDriver(), seed),
  );
}
