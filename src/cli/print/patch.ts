import {paint, type Style} from './style.js';

const STYLES: Record<string, Style> = {'+': 'green', '-': 'red', '@': 'cyan', d: 'bold'};

export const patchText = (patch: string): string =>
  patch.replace(/\n$/, '').replace(/^[-+@d].*$/gm, line => paint(STYLES[line.charAt(0)] as Style, line));
