import type {PlannerResult} from '../core/generated/types.js';

const list = (title: string, items: readonly string[]): string =>
  items.length > 0 ? `\n${title}:\n${items.map(item => `- ${item}\n`).join('')}` : '';

export const planText = ({summary, steps, files, done_when}: PlannerResult): string =>
  `${summary}\n${list('Steps', steps)}${list('Files', files)}${list('Done when', done_when)}`;
