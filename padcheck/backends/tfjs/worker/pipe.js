// A Node.js worker's side of the pipe. process.py describes the messages.
'use strict';

const fs = require('node:fs');

const [requests, replies] = process.argv.slice(2, 4).map(Number);

function read(length) {
  const bytes = Buffer.alloc(length);
  for (let got = 0; got < length; ) {
    const count = fs.readSync(requests, bytes, got, length - got, null);
    if (count === 0) process.kill(0, 'SIGKILL'); // The parent is gone: end any helper too.
    got += count;
  }
  return bytes;
}

function receive() {
  const lengths = read(12);
  const message = JSON.parse(read(lengths.readUInt32LE(0)).toString());
  return [message, read(Number(lengths.readBigUInt64LE(4)))];
}

function send(message, payload = Buffer.alloc(0)) {
  const header = Buffer.from(JSON.stringify(message));
  const lengths = Buffer.alloc(12);
  lengths.writeUInt32LE(header.length, 0);
  lengths.writeBigUInt64LE(BigInt(payload.length), 4);
  const bytes = Buffer.concat([lengths, header, payload]);
  for (let sent = 0; sent < bytes.length; ) sent += fs.writeSync(replies, bytes, sent);
}

// `start(setup)` gives {facts, run}, and `run(call, payload)` gives the arguments of `send`.
async function serve(start) {
  // A parent that is killed outright can't end a worker that waits on a hung browser.
  const parent = process.ppid;
  setInterval(() => process.ppid === parent || process.kill(0, 'SIGKILL'), 500).unref();
  let runner;
  try {
    runner = await start(receive()[0]);
  } catch (error) {
    send({ error: String(error) });
    return;
  }
  send({ facts: runner.facts });
  for (;;) {
    const [message, payload] = receive();
    for (const call of message.calls) send(...(await runner.run(call, payload)));
  }
}

module.exports = { serve };
