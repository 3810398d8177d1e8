import {createHash} from 'node:crypto';

const ALNUM = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789';

/** Random-looking, and the same on every run. */
export const noise = (length: number, seed = '', alphabet = ALNUM): string =>
  [...createHash('shake256', {outputLength: length}).update(seed).digest()]
    .map(byte => alphabet[byte % alphabet.length])
    .join('');

const hex = (length: number) => noise(length, 'hex', '0123456789abcdef');
const part = (value: object) => Buffer.from(JSON.stringify(value)).toString('base64url');

/** Credentials of real shapes that open nothing, put together here so that the repository holds none. */
export const TOKENS = {
  github: `ghp_${noise(36)}`,
  githubFineGrained: `github_pat_${noise(22)}_${noise(59)}`,
  gitlab: `glpat-${noise(20)}`,
  anthropic: `sk-ant-api03-${noise(93)}AA`,
  anthropicLogin: `sk-ant-oat01-${noise(95)}`,
  openai: `sk-proj-${noise(74)}T3BlbkFJ${noise(74, 'b')}`,
  aws: `AKIA${noise(16, '', 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567')}`,
  stripe: `sk_live_${noise(24)}`,
  slack: `xoxb-${noise(12, '', '123456789')}-${noise(13, 'b', '123456789')}-${noise(24)}`,
  asana: `2/${noise(16, '', '123456789')}/${noise(16, 'b', '123456789')}:${hex(32)}`,
  linear: `lin_api_${noise(40)}`,
  npm: `npm_${noise(36)}`,
  sendgrid: `SG.${noise(22)}.${noise(43, 'b')}`,
  databricks: `dapi${hex(32)}`,
};

export const JWT = [part({alg: 'EdDSA'}), part({id: 'shop', iat: 1}), noise(86)].join('.');

export function privateKey(seed = ''): string {
  const edge = (word: string) => `-----${word} PRIVATE KEY-----`;
  return [edge('BEGIN'), ...(`MII${noise(265, seed)}`.match(/.{1,64}/g) ?? []), edge('END'), ''].join('\n');
}
