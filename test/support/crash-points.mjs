// Preloaded into a service, this kills it just before and just after each kind of journal line, once each.
import fs from 'node:fs';
import {syncBuiltinESMExports} from 'node:module';

const {appendFileSync} = fs;
const record = process.env.CRASH_POINTS;

function crashOnceAt(point) {
  if (fs.readFileSync(record, 'utf8').split('\n').includes(point)) return;
  appendFileSync(record, `${point}\n`);
  process.kill(process.pid, 'SIGKILL');
}

fs.appendFileSync = (path, text, options) => {
  if (!String(path).endsWith('workflow_trace.jsonl')) return appendFileSync(path, text, options);
  const {type, rule, role, verdict} = JSON.parse(text.split('\n')[0]);
  const point = [type, rule ?? role ?? verdict?.gate].join(' ').trim();
  // Nothing happens between a step's last line and the next decision.
  if (type !== 'router.decision') crashOnceAt(`before ${point}`);
  appendFileSync(path, text, options);
  crashOnceAt(`after ${point}`);
};
syncBuiltinESMExports();
