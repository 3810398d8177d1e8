import {lintSource} from '@secretlint/core';
import {secretLintProfiler} from '@secretlint/profiler';
import {rules} from '@secretlint/secretlint-rule-preset-recommend';
import type {Shaped} from '../../../core/secrets/shapes.js';

// The profiler keeps every mark and searches them all for each new one, so a service would grow and slow for ever.
secretLintProfiler.mark = () => {};

// `filter-comments` would let the scanned text turn the scan off. The two URL rules cannot tell a test database from
// a real one; our own shapes find those URLs and grade them by host.
const LEFT_OUT = /-(?:filter-comments|basicauth|database-connection-string)$/;
const config = {rules: rules.filter(rule => !LEFT_OUT.test(rule.meta.id)).map(rule => ({id: rule.meta.id, rule}))};

/** Only rule and position leave here: secretlint's messages quote the secret. */
export async function secretlint(content: string, filePath: string): Promise<Shaped[]> {
  // With no extension, no rule goes to read the file from disk. The space keeps a BOM from shifting the offsets.
  const source = {content: content.replace(/^\uFEFF/, ' '), filePath, ext: '', contentType: 'text'} as const;
  const {messages} = await lintSource({source, options: {config, noPhysicFilePath: true}});
  return messages.map(({ruleId, range: [from, to], data}) => {
    // Some rules give the value's length from where its name starts.
    const value = String(Object.values(data ?? {}).at(-1) ?? '').trim();
    const at = value ? content.indexOf(value, from) : -1;
    const [start, end] = at < 0 ? [from, to] : [at, at + value.length];
    return {rule: `secretlint-${ruleId.split('-rule-')[1]}`, sureness: 'issued', start, end};
  });
}
