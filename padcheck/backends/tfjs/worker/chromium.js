// Drives a headless Chromium over its DevTools pipe. Repro scripts carry the function's text.
'use strict';

const { spawn } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');

// Gives a function that evaluates source in a new page. The browser ends with this process.
async function openPage(program, flags) {
  const profile = fs.mkdtempSync(`${os.tmpdir()}/chromium-`);
  // It outlives any kill, and removes the profile once the browser's output has closed.
  const cleaner = spawn('sh', ['-c', 'cat; rm -rf "$0"', profile],
    { detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
  const browser = spawn(program, [...flags, ...(process.getuid() === 0 ? ['--no-sandbox'] : []),
    '--headless', '--remote-debugging-pipe', `--user-data-dir=${profile}`], {
    cwd: profile,
    env: { ...process.env, TMPDIR: '.', XDG_CONFIG_HOME: profile, XDG_CACHE_HOME: profile },
    stdio: ['ignore', cleaner.stdin, 'pipe', 'pipe', 'pipe'],
  });
  let lastId = 0, unread = '', said = '', onReply;
  const fail = (how) => {
    console.error(`Error: ${program} ${how} ${said.trim().split('\n').at(-1)}`);
    process.exit(2);
  };
  browser.on('error', (error) => fail(error.code)).on('close', () => fail('ended.'));
  browser.stderr.on('data', (text) => (said = text.toString()));
  browser.stdio[3].on('error', () => {});
  browser.stdio[4].on('error', () => {}).setEncoding('utf8').on('data', (text) => {
    const messages = text.split('\0');
    messages[0] = unread + messages[0];
    unread = messages.pop();
    for (const message of messages.map((each) => JSON.parse(each))) {
      if (message.error || message.method === 'Inspector.targetCrashed') fail('lost its page.');
      if (message.id === lastId) onReply(message.result);
    }
  });
  const send = (method, params, sessionId) => new Promise((resolve) => {
    onReply = resolve;
    browser.stdio[3].write(`${JSON.stringify({ id: ++lastId, method, params, sessionId })}\0`);
  });
  const target = await send('Target.createTarget', { url: 'about:blank' });
  const { sessionId } = await send('Target.attachToTarget', { ...target, flatten: true });
  await send('Page.navigate', { url: 'file:///' }, sessionId); // WebGPU needs a secure context.
  return async (expression) => {
    const { result, exceptionDetails } = await send('Runtime.evaluate',
      { expression, awaitPromise: true, returnByValue: true }, sessionId);
    if (exceptionDetails) throw new Error(result.description.split('\n')[0]);
    return result.value;
  };
}

module.exports = { openPage };
