export default { test: { include: ['test/**/*.test.js'], testTimeout: 120_000, hookTimeout: 120_000 } };
