import type {Severity} from '../../../core/generated/types.js';
import {isSettingLine} from '../../../core/secrets/exact.js';
import {isCommon, isPlaceholder, looksRandom, seemsMadeUp} from '../../../core/secrets/judge.js';
import type {Shaped} from '../../../core/secrets/shapes.js';

// Critical cannot be approved, so it is kept for what can hardly be anything but a live credential.

const NOT_A_REAL_HOST =
  /^[^.]*$|^(?:127|0)\.|(?:^|\.)example\.\w+$|\.(?:test|example|invalid|local|localhost)$|^host\.docker\./i;

/** The payload of the token that jwt.io shows, and that tutorials repeat. */
const isSampleJwt = (jwt: string): boolean =>
  /"1234567890"|John Doe/.test(Buffer.from(jwt.split('.')[1] ?? '', 'base64url').toString());

/** The token in GitHub's own documentation. AWS's say EXAMPLE. */
const DOCUMENTED = /^gh\w_16C7e42F292c6912/;

/** `isSample`: the file is a test or documentation, where made-up passwords and throwaway keys belong. */
export function gradeShape({rule, sureness, host}: Shaped, value: string, isSample: boolean): Severity | undefined {
  if (rule === 'private-key') return sureness === 'issued' && !isSample ? 'critical' : 'high';
  if (isPlaceholder(value) || DOCUMENTED.test(value) || (rule === 'jwt' && isSampleJwt(value))) return undefined;
  const isRandom = looksRandom(value) && !seemsMadeUp(value);
  if (host !== undefined) {
    if (NOT_A_REAL_HOST.test(host)) return isRandom ? 'high' : undefined;
    if (isRandom) return 'critical';
    if (isCommon(value)) return undefined;
  }
  if (sureness === 'likely') return isRandom || !isSample ? 'high' : 'low';
  if (rule.startsWith('secretlint-') && !looksRandom(value)) return 'low';
  // Keys of Google's browser APIs are published on purpose.
  return seemsMadeUp(value) || value.startsWith('AIza') ? 'high' : 'critical';
}

/** A value of the run's own environment or included files. */
export function gradeKnown(secret: string): Severity {
  // When the value of a line is a secret, it is on the list by itself as well.
  if (isSettingLine(secret) || isPlaceholder(secret)) return 'low';
  return looksRandom(secret) || (secret.length >= 12 && !seemsMadeUp(secret)) ? 'critical' : 'high';
}
