import {move} from '../actions/move.js';
import {findText, jump} from '../actions/review.js';
import {chooseEvidence, evidenceFiles} from '../actions/share.js';
import {openPrompt} from '../dialogs/prompt.js';
import {TAB_IDS} from '../review/tabs.js';
import {type Room, setReading} from '../state/room.js';
import type {State, TabId} from '../state/state.js';
import {always, type Group} from './binding.js';

const onTab = (tab: TabId) => (state: State) => state.reading?.tab === tab;
const needsTab = (tab: TabId) => (state: State) => (onTab(tab)(state) ? undefined : `Go to the ${tab} tab first.`);

function nextTab(room: Room, key: string): void {
  const index = TAB_IDS.indexOf(room.state.reading?.tab ?? 'Summary') + (key === 'tab' || key === ']' ? 1 : -1);
  setReading(room, {tab: TAB_IDS.at(index % TAB_IDS.length)});
}

function search(room: Room): void {
  const apply = (text: string): void => {
    setReading(room, {search: text});
    findText(room, 0);
  };
  openPrompt(room, {label: 'search: ', placeholder: 'text in this tab', apply}, '');
}

function toggleSince(room: Room): void {
  const {sinceLastLook, tops} = room.state.reading ?? {};
  setReading(room, {tab: 'Diff', sinceLastLook: !sinceLastLook, tops: {...tops, Diff: 0}});
}

function back(room: Room): void {
  if (room.state.reading?.search) setReading(room, {search: ''});
  else room.set({reading: null});
}

export const REVIEW_KEYS: Group = {
  title: 'The review',
  screen: 'review',
  bindings: [
    {keys: ['escape'], label: 'back', says: 'Clear the search, or go back to the panes', footer: always, run: back},
    {
      keys: ['J', 'K'],
      label: 'file',
      says: 'Jump to the next or the previous file',
      footer: always,
      whyNot: needsTab('Diff'),
      run: (room, key) => jump(room, 'file', key === 'J' ? 1 : -1),
    },
    {
      keys: ['}', '{'],
      label: 'hunk',
      says: 'Jump to the next or the previous hunk',
      footer: always,
      whyNot: needsTab('Diff'),
      run: (room, key) => jump(room, 'hunk', key === '}' ? 1 : -1),
    },
    {
      keys: ['l'],
      label: 'since last look',
      says: 'Show only what changed since your last look, or all',
      footer: always,
      whyNot: ({reading}) =>
        reading?.evidence?.lastLook ? undefined : 'You have looked at no earlier tree of this run.',
      run: toggleSince,
    },
    {
      keys: ['L'],
      label: 'whole logs',
      says: 'Show the whole output of every check, or the end of failures',
      footer: always,
      whyNot: needsTab('Gates'),
      run: room => setReading(room, {wholeLogs: !room.state.reading?.wholeLogs}),
    },
    {
      keys: ['E'],
      label: 'evidence',
      says: "Open a screenshot or the browser's record",
      footer: always,
      whyNot: state =>
        evidenceFiles(state).length > 0 ? undefined : 'No gate has left a file of evidence for this tree.',
      run: chooseEvidence,
    },
    {keys: ['tab', ']', '[', 'shift-tab'], label: 'next tab', says: 'Go to the next or the previous tab', run: nextTab},
    {
      keys: TAB_IDS.map((_, index) => String(index + 1)),
      label: 'tab',
      says: `Go to ${TAB_IDS.join(', ')}`,
      run: (room, key) => setReading(room, {tab: TAB_IDS[Number(key) - 1]}),
    },
    {
      keys: ['ctrl-d', 'ctrl-u'],
      label: 'half page',
      says: 'Scroll half a page',
      run: (room, key) => move(room, key === 'ctrl-d' ? 0.5 : -0.5, 'pages'),
    },
    {keys: ['space'], label: 'page', says: 'Scroll a page', run: room => move(room, 1, 'pages')},
    {keys: ['/'], label: 'search', says: 'Search this tab', run: search},
    {
      keys: ['n', 'N'],
      label: 'match',
      says: 'Go to the next or the previous match',
      footer: always,
      whyNot: ({reading}) => (reading?.search ? undefined : 'Search with / first.'),
      run: (room, key) => findText(room, key === 'n' ? 1 : -1),
    },
  ],
};
