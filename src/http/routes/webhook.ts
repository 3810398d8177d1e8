import {createHmac, timingSafeEqual} from 'node:crypto';
import {badInput} from '../../core/errors.js';
import {bytesOf, decode, parseBody} from '../body.js';
import {type Call, type Route, shape} from '../route.js';

/** Over the bytes as they came: decoding them first could change them. */
function isSigned(secret: string, bytes: Buffer, header = ''): boolean {
  const given = /^sha256=([0-9a-f]{64})$/i.exec(header)?.[1];
  const expected = createHmac('sha256', secret).update(bytes).digest();
  return given !== undefined && timingSafeEqual(Buffer.from(given, 'hex'), expected);
}

async function answer({remote, c}: Call): Promise<object> {
  if (!remote.webhookSecret) {
    const next = "Start the service with HARNESS_WEBHOOK_SECRET set to the webhook's secret.";
    throw badInput('no-webhook-secret', 'Webhooks are off, because no secret is set.', next);
  }
  const bytes = await bytesOf(c);
  if (!isSigned(remote.webhookSecret, bytes, c.req.header('x-hub-signature-256'))) {
    const next = 'Give the webhook the same secret as HARNESS_WEBHOOK_SECRET.';
    throw badInput('bad-signature', 'X-Hub-Signature-256 is missing or wrong.', next);
  }
  const [event, delivery] = [c.req.header('x-github-event'), c.req.header('x-github-delivery')];
  if (!event || !delivery)
    throw badInput('invalid-webhook', 'A header is missing.', 'Send X-GitHub-Event and X-GitHub-Delivery.');
  // A webhook can be set to send its JSON as the one field of a form.
  const text = decode(bytes);
  const payload = parseBody(text.startsWith('payload=') ? (new URLSearchParams(text).get('payload') ?? '') : text);
  remote.hint({event, delivery, payload});
  return {message: 'Received.'};
}

export const WEBHOOKS: readonly Route[] = ['/webhooks/github', '/webhooks/github/actions'].map(path => ({
  method: 'post',
  path,
  summary: 'A delivery from GitHub, signed with HARNESS_WEBHOOK_SECRET',
  takes: {type: 'object'},
  gives: shape('ApiMessage'),
  status: 202,
  isSigned: true,
  answer,
}));
