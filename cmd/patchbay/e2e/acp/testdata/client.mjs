// Holds a conversation with `patchbay acp` through the protocol's own TypeScript SDK,
// and prints the messages of both sides. Its argument is the path of server-everything.
import assert from 'node:assert/strict';
import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {createInterface} from 'node:readline';
import {PassThrough, Readable, Writable} from 'node:stream';
import * as acp from '@agentclientprotocol/sdk';

const place = {cwd: process.cwd(), mcpServers: [{name: 'everything', command: process.argv[2], args: [], env: []}]};
let updates = [];
let asked = [];
let onUpdate = () => {};

async function withAgent(talk) {
  const agent = spawn('patchbay', ['acp'], {stdio: ['pipe', 'pipe', 'inherit']});
  const [toAgent, fromAgent] = [new PassThrough(), new PassThrough()];
  for (const [input, output] of [[toAgent, agent.stdin], [agent.stdout, fromAgent]]) {
    createInterface({input}).on('line', line => {
      console.log(line);
      output.write(line + '\n');
    });
  }
  const result = await acp.client({name: 'test'})
    .onNotification('session/update', ({params}) => {
      updates.push(params.update);
      onUpdate(params.update);
    })
    .onRequest('session/request_permission', ({params}) => {
      asked.push(params.toolCall.title);
      return {outcome: {outcome: 'selected', optionId: params.options.find(o => o.kind === 'allow_once').optionId}};
    })
    .onRequest('elicitation/create', ({params}) => {
      asked.push(params.requestedSchema.required.join());
      return {action: 'accept', content: {name: 'the form is filled in'}};
    })
    .connectWith(acp.ndJsonStream(Writable.toWeb(toAgent), Readable.toWeb(fromAgent)), async connection => {
      const {protocolVersion} = await connection.request('initialize', {
        protocolVersion: acp.PROTOCOL_VERSION, clientCapabilities: {elicitation: {form: {}}},
      });
      assert.equal(protocolVersion, 1);
      return talk(connection);
    });
  agent.stdin.end();
  assert.deepEqual(await once(agent, 'close'), [0, null]);
  return result;
}

async function say(connection, sessionId, text) {
  [updates, asked] = [[], []];
  return (await connection.request('session/prompt', {sessionId, prompt: [{type: 'text', text}]})).stopReason;
}

const text = kind => updates.filter(u => u.sessionUpdate === kind).map(u => u.content.text).join('');

const sessionId = await withAgent(async connection => {
  const {sessionId} = await connection.request('session/new', place);

  assert.equal(await say(connection, sessionId, 'work'), 'end_turn');
  assert.deepEqual(updates.flatMap(u => u._meta?.mcpProgress?.progress ?? []).slice(0, 2), [1, 2]);
  assert.match(text('agent_message_chunk'), /operation completed/);

  assert.equal(await say(connection, sessionId, 'ask'), 'end_turn');
  assert.deepEqual(asked, ['everything · trigger-elicitation-request', 'name']);
  assert.match(text('agent_message_chunk'), /the form is filled in/);

  onUpdate = update => update._meta?.mcpProgress && connection.notify('session/cancel', {sessionId});
  assert.equal(await say(connection, sessionId, 'dawdle'), 'cancelled');
  onUpdate = () => {};
  return sessionId;
});

await withAgent(async connection => {
  const {sessions} = await connection.request('session/list', {cwd: place.cwd});
  assert.deepEqual(sessions.map(s => [s.sessionId, s.title]), [[sessionId, 'work']]);

  updates = [];
  await connection.request('session/load', {sessionId, ...place});
  assert.equal(text('user_message_chunk'), 'workaskdawdle');
  assert.deepEqual(updates.map(u => u.status).filter(s => s === 'completed' || s === 'failed'), ['completed', 'completed', 'failed']);

  assert.equal(await say(connection, sessionId, 'echo'), 'end_turn');
  assert.match(text('agent_message_chunk'), /Echo: again/);
  await connection.request('session/close', {sessionId});
});
