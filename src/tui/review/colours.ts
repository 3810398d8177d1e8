type Colour = (path: string, row: string) => string;

let loaded: Colour | undefined;

/** The grammars take longer to load than the first frame takes to draw, so they come with the first review. */
export async function loadColours(): Promise<void> {
  loaded ??= (await import('./syntax.js')).colour;
}

export const colour: Colour = (path, row) => loaded?.(path, row) ?? row;
