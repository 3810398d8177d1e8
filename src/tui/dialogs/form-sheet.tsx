import {Select, Spinner, StatusMessage} from '@inkjs/ui';
import {Box, Text} from 'ink';
import {oneLine} from '../../core/text.js';
import type {Room} from '../state/room.js';
import {clamp} from '../state/selection.js';
import type {Size} from '../state/state.js';
import {cells, cut, pad} from '../text/cells.js';
import {draftRows} from '../text/draft-rows.js';
import {draftOf, textOf} from '../text/editing.js';
import {hint} from '../text/marks.js';
import {wrap} from '../text/rows.js';
import {bold, cyan, dim, inverse} from '../text/style.js';
import type {Field, Form} from './dialog.js';
import {focusedField, setValue, shownFields, valueIn} from './form.js';
import type {Sheet} from './sheet.js';

function valueRows(form: Form, field: Field, {width, height}: Size): string[] {
  const draft = valueIn(form, field);
  const [text, isFocused] = [textOf(draft), field.name === form.focus];
  if (field.type === 'choice') {
    const label = oneLine(field.options?.find(option => option.value === text)?.label ?? text);
    return [isFocused ? `${cyan('‹')} ${cut(label, width - 4)} ${cyan('›')}` : label];
  }
  const most = field.type === 'text' ? height : 1;
  const empty = [(isFocused ? inverse(' ') : '') + dim(field.placeholder ?? '')];
  const rows = !text ? empty : isFocused ? draftRows(draft, width, most) : wrap(text, width).slice(0, most);
  // A text keeps a few rows from the start, so the form does not jump as it is typed.
  const blank = Array.from({length: Math.min(most, field.options?.length ? 1 : 3) - rows.length}, () => '');
  const suggestions = (field.options ?? []).map(({value, label}) =>
    value === text ? cyan(`▸ ${oneLine(label)}`) : dim(`  ${oneLine(label)}`),
  );
  return [...rows, ...blank, ...suggestions];
}

function hintsFor(form: Form): string[] {
  const {type, options = []} = focusedField(form);
  const hasExtras = form.fields.some(field => field.isExtra);
  const hints: [boolean, string, string][] = [
    [true, 'Enter', form.verb],
    [true, 'Esc', 'close'],
    [type === 'choice', '←→', 'change'],
    [type === 'choice', 'Space', 'list'],
    [type === 'text' && options.length > 0, '↑↓', 'suggested'],
    [shownFields(form).length > 1, 'Tab', 'next'],
    [hasExtras, '^O', form.showsExtras ? 'less' : 'more'],
    [type === 'text', '^J', 'new line'],
    [type === 'text', '^G', '$EDITOR'],
  ];
  return hints.filter(([applies]) => applies).map(([, key, label]) => hint(key, label));
}

function pickSheet(room: Room, form: Form, {width, height}: Size): Sheet {
  const field = focusedField(form);
  const options = (field.options ?? []).map(({value, label}) => ({value, label: cut(oneLine(label), width - 4)}));
  const count = Math.min(options.length, height, 10);
  const pick = (value: string): void => setValue(room, form, draftOf(value));
  const content = <Select options={options} visibleOptionCount={count} onChange={pick} />;
  const hints = [hint('↑↓', 'move'), hint('Enter', 'choose'), hint('Esc', 'back')];
  return {title: `${form.title} · ${field.label}`, height: count, content, hints};
}

export function formSheet(room: Room, form: Form, size: Size): Sheet {
  if (form.isPicking) return pickSheet(room, form, size);
  const fields = shownFields(form);
  const labelWidth = Math.min(Math.max(...fields.map(field => cells(field.label))) + 2, Math.floor(size.width / 3));
  const error = form.error ? wrap(form.error, size.width - 3).slice(0, Math.floor(size.height / 2)) : [];
  const height = size.height - error.length - Number(form.isSending);
  const intro = form.intro ? [...wrap(form.intro, size.width).slice(0, Math.floor(height / 3)), ''] : [];
  const place = {width: size.width - labelWidth, height: clamp(height - intro.length - fields.length - 2, 1, 12)};
  const blocks = fields.map(field => {
    const label = pad(field.label, labelWidth);
    const start = field.name === form.focus ? bold(cyan(label)) : dim(label);
    return valueRows(form, field, place).map(
      (row, index) => (index ? ' '.repeat(labelWidth) : start) + cut(row, place.width),
    );
  });
  const focusAt = intro.length + blocks.slice(0, fields.indexOf(focusedField(form))).flat().length;
  const top = Math.max(0, focusAt + 1 - height);
  const rows = [...intro, ...blocks.flat()].slice(top, top + height);
  const content = (
    <Box flexDirection="column">
      <Text>{rows.join('\n')}</Text>
      {error.length > 0 && <StatusMessage variant="error">{error.join('\n')}</StatusMessage>}
      {form.isSending && <Spinner type="line" label="Sending" />}
    </Box>
  );
  return {title: form.title, height: rows.length + size.height - height, content, hints: hintsFor(form)};
}
