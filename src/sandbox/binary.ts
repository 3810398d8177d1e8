import {existsSync, realpathSync} from 'node:fs';
import {createRequire} from 'node:module';
import {dirname, join} from 'node:path';
import {HarnessError} from '../core/errors.js';

export type CodexBinary = {
  readonly path: string;
  /** Folders of the tools that ship with it, such as ripgrep. They go first on its PATH. */
  readonly pathDirs: readonly string[];
};

const CPUS: Partial<Record<string, string>> = {x64: 'x86_64', arm64: 'aarch64'};
const SYSTEMS: Partial<Record<string, string>> = {linux: 'unknown-linux-musl', darwin: 'apple-darwin'};

function locate(): CodexBinary {
  const {platform, arch} = process;
  try {
    // The SDK exports no package.json, and only from its real folder does a strict installer resolve its dependencies.
    const sdk = createRequire(import.meta.url)
      .resolve.paths('@openai/codex-sdk')
      ?.map(dir => join(dir, '@openai/codex-sdk/package.json'))
      .find(existsSync);
    const launcher = createRequire(realpathSync(sdk ?? '@openai/codex-sdk')).resolve('@openai/codex/package.json');
    const native = createRequire(launcher).resolve(`@openai/codex-${platform}-${arch}/package.json`);
    const root = join(dirname(native), 'vendor', `${CPUS[arch]}-${SYSTEMS[platform]}`);
    return {path: realpathSync(join(root, 'bin', 'codex')), pathDirs: [join(root, 'codex-path')]};
  } catch (cause) {
    const message = `The Codex program for ${platform} on ${arch} is not installed with harness.`;
    const next = 'Install harness again on Linux or macOS, with optional dependencies (no --omit=optional).';
    throw new HarnessError({code: 'codex-missing', message, next, cause});
  }
}

let found: CodexBinary | undefined;

/** The native Codex program that is installed with harness, without its npm launcher. */
export function codexBinary(): CodexBinary {
  found ??= locate();
  return found;
}
