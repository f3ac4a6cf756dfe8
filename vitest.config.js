import { availableParallelism } from 'node:os';

// The default leaves one core free, which on two cores is half of them.
const maxWorkers = Math.min(availableParallelism(), 8);
/** These replace a module, and so need a process of their own. The others share one, and load the source once. */
const MOCKING = ['test/erp-reading.test.js', 'test/schedule.test.js', 'test/unchanged-lines.test.js'];

export default {
  test: {
    maxWorkers,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    projects: [
      { extends: true, test: { name: 'shared', include: ['test/**/*.test.js'], exclude: MOCKING, isolate: false } },
      { extends: true, test: { name: 'mocking', include: MOCKING } },
    ],
  },
};
