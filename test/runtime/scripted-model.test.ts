import {readdirSync, readFileSync} from 'node:fs';
import {expect, onTestFinished, test} from 'vitest';
import {installed} from '../../src/core/install.js';
import {type Script, startScriptedModel} from '../../src/demo/scripted-model.js';
import {done, schemaFor} from './rig.js';

async function ask(schema: object, script: Script = () => done, options = {}) {
  const model = await startScriptedModel(script, options);
  onTestFinished(model.close);
  const body = JSON.stringify({model: 'm', input: [], text: {format: {schema}}});
  const response = await fetch(`${model.url}/v1/responses`, {method: 'POST', body});
  return {status: response.status, text: await response.text(), calls: model.calls};
}

const holding = (ok: object) => ({...schemaFor('planner'), properties: {ok}});
const nested = (levels: number): object => (levels === 0 ? {type: 'string'} : holding(nested(levels - 1)));

test.each(readdirSync(installed('schemas/roles')))('takes the schema in %s', async file => {
  const {status, text} = await ask(JSON.parse(readFileSync(installed('schemas/roles', file), 'utf8')));
  expect(status, text).toBe(200);
});

test.each<[string, object]>([
  ['root', {anyOf: [schemaFor('a')]}],
  ['required', {...schemaFor('a'), required: []}],
  ['required', {...schemaFor('a'), required: ['ok', 'more']}],
  ['additionalProperties', holding({type: 'array', items: {type: ['object', 'null']}})],
  ['oneOf', holding({anyOf: [{oneOf: []}]})],
  ["'type'", holding({enum: ['a']})],
  ['items', holding({type: 'array'})],
  ['format', holding({type: 'string', format: 'uri'})],
  ['local', holding({$ref: 'common.json#/definitions/Risk'})],
  ['levels', nested(11)],
  ['enum values', holding({type: 'number', enum: [...Array(1001).keys()]})],
])('refuses a schema that the real API refuses: %s', async (word, schema) => {
  expect(await ask(schema)).toMatchObject({status: 400, text: expect.stringContaining(word)});
});

test('says which step a script has no reply for', async () => {
  expect((await ask(schemaFor('planner'), () => undefined)).text).toContain('no reply for step 0 of planner');
});

test('keeps no request when asked not to', async () => {
  expect((await ask(schemaFor('planner'))).calls).toHaveLength(1);
  expect(await ask(schemaFor('planner'), () => done, {record: false})).toMatchObject({status: 200, calls: []});
});
