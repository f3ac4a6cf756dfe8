import { availableParallelism } from 'node:os';

// The default leaves one core free, which on two cores is half of them.
const maxWorkers = Math.min(availableParallelism(), 8);

export default { test: { include: ['test/**/*.test.js'], maxWorkers, testTimeout: 120_000, hookTimeout: 120_000 } };
