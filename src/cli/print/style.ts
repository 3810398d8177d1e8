import {styleText} from 'node:util';
import type {Bucket} from '../../core/generated/types.js';

export type Style = Parameters<typeof styleText>[0];

const hasColour = process.stdout.isTTY && process.stderr.isTTY && process.stdout.hasColors();

export const paint = (style: Style, text: string): string => (hasColour && text !== '' ? styleText(style, text) : text);

export const BUCKET_STYLES: Record<Bucket, Style> = {
  queued: 'dim',
  running: 'cyan',
  testing: 'cyan',
  needs_input: 'yellow',
  ready: 'green',
  stopped: 'red',
};

export const indent = (text: string, spaces: number): string => text.replace(/^(?=.)/gm, ' '.repeat(spaces));
