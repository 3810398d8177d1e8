/** Undefined for text that is not JSON, as a line is that a crash tore. */
export function jsonOf<T>(text: string): T | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
