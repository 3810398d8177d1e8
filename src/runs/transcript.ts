import {join} from 'node:path';
import type {FeedLine} from '../core/generated/types.js';
import {LIMITS} from '../core/limits.js';
import {rotatingFile} from '../core/rotating-file.js';

export const transcriptFile = (dir: string): string => join(dir, 'transcript.jsonl');

const jsonLine = (entry: object): string => `${JSON.stringify({v: 1, at: Date.now(), ...entry})}\n`;

const CUT = {level: 'warn', source: 'harness', text: 'Earlier output was cut: the transcript reached its size limit.'};

function cappedLog<Entry extends object>(path: string): (entry: Entry) => void {
  const append = rotatingFile(path, LIMITS.transcriptBytes, () => jsonLine(CUT));
  return entry => append(jsonLine(entry));
}

/** What agents and checks said and did. It never enters the fold. */
export const openTranscript = (dir: string): ((line: Omit<FeedLine, 'at'>) => void) => cappedLog(transcriptFile(dir));

type Call = {role: string; turn: number; kind: string; text: string; failed: boolean};

/** Each tool call, without its output, so that a flood of output cannot push calls out of the record. */
export const openAudit = (dir: string): ((call: Call) => void) => cappedLog(join(dir, 'tool-calls.jsonl'));
