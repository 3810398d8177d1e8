export type Style = (text: string) => string;

// Closing an inner style must not end the outer one, so the outer one is opened again after it.
const style = (open: number, close: number): Style => {
  const [start, end] = [`\x1b[${open}m`, `\x1b[${close}m`];
  return text => (text ? start + text.replaceAll(end, end + start) + end : '');
};

// Only the terminal's own palette, and neither black nor white, so light and dark themes both read well.
export const bold = style(1, 22);
export const dim = style(2, 22);
export const inverse = style(7, 27);
export const red = style(31, 39);
export const green = style(32, 39);
export const yellow = style(33, 39);
export const blue = style(34, 39);
export const magenta = style(35, 39);
export const cyan = style(36, 39);
export const normal: Style = text => text;

// biome-ignore lint/suspicious/noControlCharactersInRegex: a style starts with Escape
export const STYLES = /(\x1b\[[\d;]*m)/g;

export const unstyled: Style = text => text.replace(STYLES, '');
