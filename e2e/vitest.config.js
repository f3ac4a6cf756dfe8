export default { test: { include: ['e2e/**/*.test.js'], testTimeout: 600_000, hookTimeout: 180_000 } };
