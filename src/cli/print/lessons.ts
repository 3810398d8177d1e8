import {basename} from 'node:path';
import type {Lesson} from '../../core/generated/types.js';
import {oneLine, shortId, some} from '../../core/text.js';
import {formatClock} from '../../core/time.js';
import {paint} from './style.js';

const lessonText = ({id, repo, run, at, text, paths}: Lesson): string =>
  `${paint('bold', id)}  ${paint('dim', oneLine(`${basename(repo)}, run ${shortId(run)}, ${formatClock(at)}: ${some(paths)}`))}\n  ${oneLine(text)}`;

export const lessonsText = (lessons: readonly Lesson[]): string =>
  lessons.map(lessonText).join('\n') ||
  'No lessons. A repair that passes leaves one, as does a rejection with a reason.';
