import {defineConfig} from 'vitest/config';
import {inkTableForVite} from './scripts/ink-plugins.mjs';

export default defineConfig({
  plugins: [inkTableForVite],
  test: {
    server: {deps: {inline: ['ink-table']}},
    include: ['test/**/*.test.{ts,tsx}'],
    // Scenarios start real agents and real git. The limit only ends a hang; no test measures time.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 3,
  },
});
