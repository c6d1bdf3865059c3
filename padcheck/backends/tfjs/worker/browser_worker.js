// Runs TF.js calls in a page of headless Chromium.
'use strict';

const fs = require('node:fs');
const { createRequire } = require('node:module');
const path = require('node:path');
const { openPage } = require('./chromium.js');
const { serve } = require('./pipe.js');
const { arraysOf, runCall, startEngine } = require('./tfjs_calls.js');

// Runs in the page. Bytes travel as base64, since JSON has no NaN or infinity.
async function runEncoded(code, arrays) {
  const decoded = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const given = arrays.map(([name, shape, text]) => [name, shape, decoded(text)]);
  const [reply, bytes = []] = await runCall(tf, code, given);
  if (tf.getBackend() === 'webgpu') await clearWebgpu(bytes.length > 0);
  let text = '';
  for (let at = 0; at < bytes.length; at += 8192) {
    text += String.fromCharCode(...bytes.subarray(at, at + 8192));
  }
  return [reply, btoa(text)];
}

// Runs in the page. WebGPU drops a whole batch of commands for one bad shader, and a cell that a
// shader leaves unwritten keeps what its recycled buffer held. Neither may reach the next call.
async function clearWebgpu(submitted) {
  if (!submitted) {
    const probe = tf.tidy(() => tf.scalar(1).neg());
    await probe.data();
    probe.dispose();
  }
  for (const spare of tf.backend().bufferManager.freeBuffers.values()) {
    for (const buffer of spare.splice(0)) buffer.destroy();
  }
}

// Runs in the page. Without its device TF.js hangs, or answers with zeros that would pass for
// results. This defines unlessLost(work), which gives null then.
function watchDevice() {
  const { device, gpgpu } = tf.backend();
  let lost = false, abandon = () => {};
  const onLoss = () => {
    lost = true;
    abandon();
  };
  device?.lost.then(onLoss);
  gpgpu?.gl.canvas.addEventListener('webglcontextlost', onLoss);
  globalThis.unlessLost = async (work) => {
    const loss = new Promise((resolve) => (lost ? resolve() : (abandon = resolve)));
    const result = await Promise.race([work, loss]);
    return lost || gpgpu?.gl.isContextLost() ? null : result;
  };
}

async function browserVersion() {
  const { uaFullVersion } = await navigator.userAgentData.getHighEntropyValues(['uaFullVersion']);
  return uaFullVersion;
}

serve(async ({ folder, bundles, engine, flags, browser, browserFlags }) => {
  const { resolve } = createRequire(path.join(folder, 'package.json'));
  const sources = bundles.map((name) => fs.readFileSync(resolve(name), 'utf8'));
  const evaluate = await openPage(browser, browserFlags);
  const functions = [runCall, clearWebgpu, runEncoded];
  for (const source of [...sources, ...functions]) await evaluate(`${source}\n;0`);
  const facts = await evaluate(`(${startEngine})(tf, '${engine}', ${JSON.stringify(flags)})`);
  facts.chromium = await evaluate(`(${browserVersion})()`);
  await evaluate(`(${watchDevice})()`);

  async function run(call, payload) {
    const arrays = arraysOf(call, payload).map(([name, shape, bytes]) =>
      [name, shape, bytes.toString('base64')]);
    const given = JSON.stringify([call.code, arrays]);
    const answer = await evaluate(`unlessLost(runEncoded(...${given}))`);
    if (answer === null) {
      console.error(`the browser lost its ${engine} device`);
      process.exit(1);
    }
    return [answer[0], Buffer.from(answer[1], 'base64')];
  }
  return { facts, run };
});
