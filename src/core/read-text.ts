import {createReadStream} from 'node:fs';
import type {Readable} from 'node:stream';
import {badInput, errorCode, HarnessError, messageOf} from './errors.js';

/** Reads a person's UTF-8 text from a file or a stream, and stops as soon as it passes `maxBytes`. */
export async function readText(source: string | Readable, maxBytes: number): Promise<string> {
  const name = typeof source === 'string' ? source : 'Standard input';
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of typeof source === 'string' ? createReadStream(source) : source) {
      size += chunk.length;
      if (size > maxBytes) {
        throw badInput('too-large', `${name} is over the limit of ${Math.round(maxBytes / 1024)} KB.`, 'Shorten it.');
      }
      chunks.push(chunk);
    }
    return new TextDecoder('utf-8', {fatal: true}).decode(Buffer.concat(chunks)).replace(/\r\n?/g, '\n');
  } catch (error) {
    if (error instanceof HarnessError) throw error;
    if (errorCode(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA') {
      throw badInput('not-utf8', `${name} is not UTF-8 text.`, 'Save it as UTF-8.');
    }
    throw badInput('unreadable', `Cannot read ${name}: ${messageOf(error)}`, 'Check the path and its permissions.');
  }
}
