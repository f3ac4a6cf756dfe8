// A server shares the cores with das, so two files at a time are enough to fill them.
export default { test: { include: ['e2e/**/*.test.js'], maxWorkers: 2, testTimeout: 600_000, hookTimeout: 180_000 } };
