// Makes sure of WebGPU, downloads the game and starts it.

import init from "./game.js";
import { acceptDrops, canvas, foxrain, setModule, showDownload, showError, sleep } from "./page.js";

const BROWSERS = "WebGPU is in Chrome and Edge from version 113 (on Android from 121), Safari from 26, and Firefox from 141 "
  + "on Windows. On Linux it may have to be turned on in the browser's flags.";

/** @returns {Promise<string | undefined>} Why the game cannot run here, if it cannot. */
async function findObstacle() {
  if (!isSecureContext) return "The game needs WebGPU, which browsers give only to pages on HTTPS or on this computer.";
  const { gpu } = /** @type {{gpu?: {requestAdapter(): Promise<unknown>}}} */ (navigator);
  if (!gpu) return `The game needs WebGPU, which this browser lacks.\n${BROWSERS}`;
  // On Linux, Chromium can refuse the first request while its GPU process starts again.
  const adapter = await gpu.requestAdapter() ?? await sleep(500).then(() => gpu.requestAdapter());
  if (!adapter) return `The game needs WebGPU, which this browser does not offer on this GPU.\n${BROWSERS}`;
  return undefined;
}

/** @returns {Promise<WebAssembly.Module>} It is inflated and compiled as it arrives. */
async function downloadGame() {
  const response = await fetch(new URL("game.bin", import.meta.url));
  if (!response.ok || !response.body) throw new Error(`its server answers with status ${response.status}`);
  let received = 0;
  const counter = new TransformStream({
    transform(chunk, next) {
      received += chunk.length;
      showDownload(received / Number(canvas().dataset.bytes));
      next.enqueue(chunk);
    },
  });
  const inflated = response.body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compileStreaming(new Response(inflated, { headers: { "content-type": "application/wasm" } }))
    .catch(error => {
      const bytes = Number(canvas().dataset.bytes);
      throw received === bytes ? error : new Error(`game.bin was cut off, or changed by its host: ${received} bytes came of ${bytes}`);
    });
}

async function start() {
  const obstacle = await findObstacle();
  if (obstacle) return showError(obstacle);
  const module = await downloadGame();
  setModule(module);
  // A trap, such as running out of memory, passes no panic hook. What extensions throw is not ours.
  const ours = new URL(".", import.meta.url).href;
  /** @param {unknown} thrown */
  const stop = thrown => {
    if (thrown instanceof WebAssembly.RuntimeError || (thrown instanceof Error && thrown.stack?.includes(ours))) {
      showError(`The game has stopped: ${thrown.message}`);
    }
  };
  addEventListener("error", event => stop(event.error));
  addEventListener("unhandledrejection", event => stop(event.reason));
  await init({ module_or_path: module });
}

Object.assign(window, { foxrain });
acceptDrops();
start().catch(error => showError(`The game did not load: ${error.message}`));
