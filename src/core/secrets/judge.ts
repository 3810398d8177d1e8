// What a name or a value says about whether it is a secret.

const SECRET_NAME =
  /(?:token|secret|passw(?:or)?d|passphrase|apikey|credentials?)(?:_?\d+)?$|_(?:pass|pwd|pw|auth|key|key_base|pat|salt)$/;
const OPEN_NAME = /(?:^|_)(?:public|publishable)_|(?:primary|foreign|sort|cache|partition|storage|idempotency)_key$/;

const snakeCase = (name: string): string =>
  name
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .replace(/[^A-Za-z\d]+/g, '_')
    .toLowerCase();

/** The last word decides: `API_KEY` and `dbPassword` hold secrets, `TOKEN_URL` and `KEYBOARD` do not. */
export const isSecretName = (name: string): boolean =>
  SECRET_NAME.test(snakeCase(name)) && !OPEN_NAME.test(snakeCase(name));

const COMMON =
  /^(?:\d{1,7}|true|false|null|none|(?:en|dis)abled|undefined|default|required|optional|include|development|production|staging|testing|localhost|example|string|password|secret|changeme|postgres(?:ql)?|mysql|mariadb|mongo(?:db)?|redis|rabbitmq|admin)$/i;

/** Too short or too ordinary to hide: it would be found all over harmless text. */
export const isCommon = (value: string): boolean => value.trim().length < 6 || COMMON.test(value);

/** Stands for a value that comes from elsewhere: `${PASSWORD}`, `<token>`, `%s`, `****`. */
export const isReference = (value: string): boolean =>
  /^\$[A-Za-z_]+\d?$|^\$[A-Z_\d]+$|[$#%]\{|\$\(|\{\{|^\{.*\}$|^<.*>$|^\[.*\]$|^%(?:[sv]|\w+%|\(\w+\)s)$|^[*.…]+$/.test(
    value,
  );

/** Says of itself that it is not the real thing. */
export const isPlaceholder = (value: string): boolean =>
  isReference(value) ||
  /example|placeholder|redacted|change[-_]?(?:me|this)|replace[-_]?(?:me|this|with)|insecure|(?:^|[-_.])(?:your|dummy|sample)[-_a-z]|[-_]here$|x{6}|0{12}|\*{4}|\.{3}/i.test(
    value,
  );

/** Reads as typed by a person, though it does not say so. */
export const seemsMadeUp = (value: string): boolean =>
  /(.)\1{7}|abcdefg|ABCDEFG|1234567|(?:^|[-_.])(?:test|fake|mock|dev|local|TEST|FAKE|MOCK)(?:[-_.]|$)/.test(value);

export const isLocation = (value: string): boolean =>
  /^(?:~|\.{1,2})\/|^\/(?:[a-z.][\w.-]*|Users|Library)\/|^[a-z][\w+]*:\/\//.test(value);

/** Generated rather than written: long, unbroken, and not made of words. */
export function looksRandom(value: string): boolean {
  if (value.length < 16 || /[^!-~]/.test(value)) return false;
  if (/^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i.test(value)) return true;
  const sample = value.slice(0, 200);
  if (!/[A-Za-z\d+]{12}/.test(sample)) return false;
  const switches = sample.match(/[A-Za-z](?=\d)|\d(?=[A-Za-z])/g)?.length ?? 0;
  const inWords = (sample.match(/[A-Z]?[a-z]{3,}|[A-Z]{5,}|[-_./]|\d{5,}/g) ?? []).join('').length;
  return switches >= sample.length / 6 || inWords < sample.length * 0.55;
}

/** Could be someone's password, rather than a label, a path or a name from the code around it. */
export function looksLikePassword(value: string): boolean {
  if (value.length < 8 || /[^!-~]/.test(value) || isPlaceholder(value) || isLocation(value)) return false;
  if (looksRandom(value)) return true;
  const isCode = /^[A-Z\d]+(?:_[A-Z\d]+)+$|^[a-z]+\d*(?:[-_.:/]+(?:[a-z]+\d*|\d{1,3}))+$|[\\([{<|,]/.test(value);
  return !isCode && /[A-Za-z]/.test(value) && /\d/.test(value);
}
