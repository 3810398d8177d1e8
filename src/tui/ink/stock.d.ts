// Ink does not export these files. scripts/ink-plugins.mjs resolves them.
declare module 'stock-ink/output.js' {
  export type Write = {
    type: 'write';
    x: number;
    y: number;
    text: string;
    transformers: ((line: string, index: number) => string)[];
  };
  export default class Output {
    width: number;
    height: number;
    protected operations: (Write | {type: 'clip' | 'unclip'})[];
    constructor(size: {width: number; height: number});
    get(): {output: string; height: number};
  }
}

declare module 'stock-ink/sanitize-ansi.js' {
  export default function sanitizeAnsi(text: string): string;
}
