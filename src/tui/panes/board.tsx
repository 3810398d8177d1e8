import {Box} from 'ink';
import type {ReactNode} from 'react';
import {placePanes} from '../state/layout.js';
import {currentRun, runsOf} from '../state/selection.js';
import type {PaneId, Size, State} from '../state/state.js';
import {EventsPane} from './events.js';
import {OverlapPane} from './overlap.js';
import type {PaneProps} from './pane.js';
import {QueuePane} from './queue.js';
import {WorkersPane} from './workers.js';

/** Each pane is given only what it draws, so that it is not drawn again for a change elsewhere. */
const DRAW: Record<PaneId, (state: State, pane: PaneProps) => ReactNode> = {
  queue: ({board, overlap, selected, marked, filter, now}, pane) => (
    <QueuePane key="queue" {...pane} {...{board, overlap, selected, marked, filter, now}} />
  ),
  workers: ({board, selected, now}, pane) => {
    const working = board?.workers.some(worker => worker.run === selected) ? selected : null;
    return <WorkersPane key="workers" {...pane} workers={board?.workers} selected={working} now={now} />;
  },
  events: (state, pane) => {
    const [run, feed] = [currentRun(state), state.feeds.get(state.selected ?? '')];
    return <EventsPane key="events" {...pane} {...{run, feed}} view={state.events} isZoomed={state.isZoomed} />;
  },
  overlap: (state, pane) => (
    <OverlapPane key="overlap" {...pane} overlap={state.overlap} runs={runsOf(state)} cursor={state.overlapRow} />
  ),
};

export const BoardScreen = ({state, size}: {readonly state: State; readonly size: Size}) =>
  placePanes(state, size).map(row => (
    <Box key={row[0]?.id}>
      {row.map(({id, ...place}) => DRAW[id](state, {...place, isFocused: id === state.focus && !state.dialog}))}
    </Box>
  ));
