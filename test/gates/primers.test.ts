import {expect, test} from 'vitest';
import {primersOf} from '../../src/gates/checkout/primers.js';
import {makeWorld} from '../support/world.js';

test.each([
  ['cargo test --workspace --features json -- --nocapture', ['cargo test --no-run --workspace --features json']],
  ['cargo clippy --all-targets -- -D warnings', ['cargo clippy --all-targets']],
  ['cargo build && cargo test', ['cargo test --no-run', 'cargo build']],
  ['go vet ./... && go test -count=1 -race ./...', ['go test -race -exec=true ./...', 'go vet ./...']],
  ['django test && npm test', []],
])('the base is compiled for `%s` without running a test', (check, commands) => {
  const world = makeWorld();
  const scope = world.scope({dir: world.root}, {project: {checks: {check}}});
  expect(primersOf(scope).map(primer => primer.run)).toEqual(commands);
});
