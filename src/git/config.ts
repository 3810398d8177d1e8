import {type GitOptions, gitAnswer, type Place} from './git.js';

/** The settings whose names match, in the order that git reads them. */
export async function readConfig(place: Place, pattern: string, options?: GitOptions): Promise<[string, string][]> {
  const output = (await gitAnswer(place, ['config', '-z', '--get-regexp', pattern], options)) ?? '';
  return output
    .split('\0')
    .filter(Boolean)
    .map(entry => {
      const [name, ...lines] = entry.split('\n');
      return [name as string, lines.length === 0 ? 'true' : lines.join('\n')];
    });
}
