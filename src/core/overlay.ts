const isMap = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Maps merge key by key; lists and scalars are replaced. A map left empty in YAML changes nothing. */
export function overlay(under: unknown, over: unknown): unknown {
  if (over === undefined || (over === null && isMap(under))) return under;
  if (!isMap(under) || !isMap(over)) return over;
  return {
    ...under,
    ...Object.fromEntries(Object.entries(over).map(([key, value]) => [key, overlay(under[key], value)])),
  };
}
