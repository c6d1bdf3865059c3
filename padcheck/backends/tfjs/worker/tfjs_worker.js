// Runs TF.js calls under Node.js.
'use strict';

const { createRequire } = require('node:module');
const path = require('node:path');
const { serve } = require('./pipe.js');
const { arraysOf, runCall, startEngine } = require('./tfjs_calls.js');

const SMALL_CALL_BYTES = 2 ** 20;
const MOST_BYTES = 2 ** 29;

// Some wasm kernels write past their output without a trap, and a later, innocent call would be
// blamed. This gives a function that puts the allocator and its first blocks back as they are now.
function memoryRestorer(wasm) {
  const firstFree = wasm._malloc(1);
  wasm._free(firstFree);
  const saved = wasm.HEAPU8.slice(0, firstFree + SMALL_CALL_BYTES);
  return () => wasm.HEAPU8.set(saved);
}

// A new instance of the module has new memory, and costs far less than a new process.
async function newWasmInstance(tf) {
  try {
    const factory = tf.findBackendFactory('wasm');
    tf.removeBackend('wasm');
    tf.registerBackend('wasm', factory);
    return await tf.setBackend('wasm');
  } catch {
    return false;
  }
}

serve(async ({ folder, modules, engine, flags }) => {
  const load = createRequire(path.join(folder, 'package.json'));
  const [tf] = modules.map((name) => load(name));
  const facts = await startEngine(tf, engine, flags);
  let restoreMemory = engine === 'wasm' ? memoryRestorer(tf.backend().wasm) : null;

  async function run(call, payload) {
    restoreMemory?.();
    const [reply, bytes] = await runCall(tf, call.code, arraysOf(call, payload));
    if (!restoreMemory) return [reply, bytes];
    // A wasm heap never shrinks, and old instances are never wholly freed.
    if (process.memoryUsage.rss() > MOST_BYTES) {
      reply.restart = true;
    } else if (reply.restart && (await newWasmInstance(tf))) {
      restoreMemory = memoryRestorer(tf.backend().wasm);
      reply.restart = false;
    }
    return [reply, bytes];
  }
  return { facts, run };
});
