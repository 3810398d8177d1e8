import {at, parseDocument} from '../../../gates/inspect/documents.js';
import {makeTargets} from '../../../gates/inspect/proof/scripts.js';
import {hidden, isOnPath, looseLock, type Toolchain} from './checkout.js';

export const go: Toolchain = {
  marker: /^go\.mod$/,
  async plan(folder) {
    const lints = folder.files.some(path => path.startsWith('.golangci.')) && isOnPath(folder.place, 'golangci-lint');
    return {
      tool: 'go',
      setup: folder.has('go.sum') && !folder.has('vendor/modules.txt') ? ['go mod download'] : [],
      checks: {lint: lints ? 'golangci-lint run' : 'go vet ./...', test: 'go test ./...'},
    };
  },
};

export const rust: Toolchain = {
  marker: /^Cargo\.toml$/,
  async plan(folder) {
    const manifest = parseDocument('Cargo.toml', folder.read('Cargo.toml'));
    const all = at(manifest, 'workspace') ? ' --workspace' : '';
    const lints =
      ['clippy.toml', '.clippy.toml'].some(folder.has) ||
      ['lints.clippy', 'workspace.lints.clippy'].some(key => at(manifest, key));
    return {
      tool: 'cargo',
      setup: [`cargo fetch${folder.has('Cargo.lock') ? ' --locked' : ''}`, ...(await hidden(folder, 'target'))],
      checks: {...(lints && {lint: `cargo clippy${all} --all-targets`}), test: `cargo test${all}`},
      notes: await looseLock(folder, 'Cargo', 'Cargo.lock'),
      covers: () => all !== '',
    };
  },
};

const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];

export const make: Toolchain = {
  marker: /^(?:GNUm|m|M)akefile$/,
  async plan(folder) {
    const targets = makeTargets(folder.read(MAKEFILES.find(folder.has) ?? ''));
    const checks = Object.entries({lint: ['lint'], test: ['test', 'tests', 'check']}).flatMap(([check, names]) => {
      const target = names.find(name => targets.has(name));
      return target ? [[check, `make ${target}`]] : [];
    });
    return {tool: 'make', setup: [], checks: Object.fromEntries(checks), covers: () => checks.length > 0};
  },
};
