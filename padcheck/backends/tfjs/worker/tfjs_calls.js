// What a TF.js worker does with tf. Each function stands alone, so that a page can be sent its text.
'use strict';

async function startEngine(tf, engine, flags) {
  for (const [name, value] of Object.entries(flags)) tf.env().set(name, value);
  // The oldest releases answer nothing here, and keep no list of their kernels.
  if ((await tf.setBackend(engine)) === false) throw new Error(`the ${engine} backend didn't start`);
  const kernels = (tf.getKernelsForBackend?.(engine) ?? []).map((kernel) => kernel.kernelName);
  const gradients = kernels.filter((name) => tf.getGradient?.(name));
  // An old release and its core can have different numbers, and npm takes the release's.
  return { version: tf.version?.tfjs ?? tf.version_core, kernels, gradients };
}

// `arrays` lists [name, shape, bytes]. Gives a reply, and the result's bytes if it has any.
async function runCall(tf, code, arrays) {
  const engine = tf.engine?.() ?? tf.ENV.engine;
  engine.startScope();
  try {
    const tensors = arrays.map(([, shape, bytes]) =>
      tf.tensor(new Float32Array(new Uint8Array(bytes).buffer), shape));
    const call = new Function('tf', ...arrays.map(([name]) => name), `${code}\nreturn y;`);
    const y = call(tf, ...tensors);
    // An oversize filter can give a negative length, and such a tensor has no data to read.
    if (y.shape.some((length) => !(length > 0))) return [{ outputs: [[y.shape, false]] }];
    const values = Float32Array.from(await y.data());
    return [{ outputs: [[y.shape, true]] }, new Uint8Array(values.buffer)];
  } catch (error) {
    // After a trap the wasm module's memory is unsound, and valid calls fail too.
    return [{ error: String(error), restart: error instanceof WebAssembly.RuntimeError }];
  } finally {
    try {
      engine.endScope();
      tf.disposeVariables?.(); // A layer's weights outlive any scope.
    } catch {
      // Freeing tensors can trap again; the reply above already asks for a new worker.
    }
  }
}

function arraysOf(call, payload) {
  return call.arrays.map(([name, , shape, offset]) => {
    const length = shape.reduce((bytes, cells) => bytes * cells, 4);
    return [name, shape, payload.subarray(offset, offset + length)];
  });
}

module.exports = { arraysOf, runCall, startEngine };
