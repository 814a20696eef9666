// Uses `patchbay a2a` through the protocol's own JavaScript SDK. Its arguments are
// the server's URL, its token, and the binding to use.
import assert from 'node:assert/strict';
import {Role, TaskState} from '@a2a-js/sdk';
import {ClientFactory, JsonRpcTransportFactory, RestTransportFactory} from '@a2a-js/sdk/client';

const [url, token, binding] = process.argv.slice(2);
const transport = binding === 'JSONRPC' ? new JsonRpcTransportFactory() : new RestTransportFactory();
const client = await new ClientFactory({transports: [transport]}).createFromUrl(url);
const authorised = {serviceParameters: {Authorization: `Bearer ${token}`}};

const request = (content, ids = {}) => ({message: {
  messageId: crypto.randomUUID(), role: Role.ROLE_USER, ...ids,
  parts: [{content: typeof content === 'string' ? {$case: 'text', value: content} : {$case: 'data', value: content}}],
}});
const reply = task => task.artifacts.find(a => a.artifactId === 'reply').parts[0].content.value;

async function stream(content, ids, onEvent = () => {}) {
  const events = [];
  for await (const {payload} of client.sendMessageStream(request(content, ids), authorised)) {
    events.push(payload.value);
    await onEvent(payload.value);
  }
  return {events, state: events.at(-1).status.state, ids: {taskId: events[0].id, contextId: events[0].contextId}};
}

await assert.rejects(client.sendMessage(request('work')), /401|token/);
await assert.rejects(client.sendMessageStream(request('work'), {serviceParameters: {Authorization: 'Bearer wrong'}}).next(), /401|token/);

const worked = await stream('work');
const {contextId} = worked.ids;
assert.equal(worked.state, TaskState.TASK_STATE_COMPLETED);
assert.deepEqual(worked.events.flatMap(e => e.metadata?.mcpProgress?.progress ?? []).slice(0, 2), [1, 2]);
assert.ok(worked.events.some(e => e.metadata?.mcpWarning?.server === 'cloned'));
const task = await client.getTask({id: worked.ids.taskId}, authorised);
assert.match(reply(task), /operation completed/);
assert.deepEqual(task.metadata.mcpStatus.map(s => s.state), ['pending_approval', 'connected']);

const permission = await stream('ask', {contextId});
assert.equal(permission.state, TaskState.TASK_STATE_INPUT_REQUIRED);
const form = await stream('yes', permission.ids);
assert.equal(form.state, TaskState.TASK_STATE_INPUT_REQUIRED);
assert.equal(form.events.at(-1).status.message.parts[1].content.value.kind, 'form');
assert.match(reply(await client.sendMessage(request({name: 'the form is filled in'}, form.ids), authorised)), /the form is filled in/);

const drawn = await client.sendMessage(request('draw', {contextId}), authorised);
const image = drawn.artifacts.find(a => a.parts[0].mediaType === 'image/png').parts[0].content.value;
assert.equal(Buffer.from(image).subarray(1, 4).toString(), 'PNG');

const cancelled = await stream('dawdle', {contextId}, async event => {
  if (event.metadata?.mcpProgress) {
    assert.equal((await client.cancelTask({id: event.taskId}, authorised)).status.state, TaskState.TASK_STATE_CANCELED);
  }
});
assert.equal(cancelled.state, TaskState.TASK_STATE_CANCELED);

const {tasks} = await client.listTasks({contextId}, authorised);
assert.deepEqual(tasks.map(t => t.id), [cancelled.ids.taskId, drawn.id, permission.ids.taskId, worked.ids.taskId]);
