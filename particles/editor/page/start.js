// Starts the editor, and does for it what only a page can. `src/files/browser.rs` is the other side.

import init, { start } from "./editor.js";

/** Begins the editor's keys in the site's storage. */
const KEPT = "foxrain-effect-draft-";

const status = /** @type {HTMLElement} */ (document.getElementById("status"));
let hasUnsavedWork = false;

/** @param {string} message */
function show(message) {
  status.textContent = message;
  status.hidden = false;
}

/**
 * A browser can forbid storage, or have no room left.
 * @template T
 * @param {(storage: Storage) => T} action
 * @param {(error: unknown) => T} otherwise
 */
function withStorage(action, otherwise) {
  try {
    return action(localStorage);
  } catch (error) {
    return otherwise(error);
  }
}

const page = {
  /** @param {(name: string, bytes: Uint8Array) => void} receive */
  pickFiles(receive) {
    const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
    input.onchange = async () => {
      for (const file of Array.from(input.files ?? [])) receive(file.name, new Uint8Array(await file.arrayBuffer()));
    };
    input.click();
  },

  /** @param {string} name @param {Uint8Array} bytes */
  download(name, bytes) {
    const href = URL.createObjectURL(new Blob([bytes.slice()]));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  },

  keptKeys: () => withStorage(Object.keys, () => []).filter(key => key.startsWith(KEPT)).map(key => key.slice(KEPT.length)),

  /** @param {string} key */
  kept: key => withStorage(storage => storage.getItem(KEPT + key), () => null),

  /** @param {string} key @param {string | undefined} text @returns {string | undefined} The cause of a failure. */
  keep: (key, text) => withStorage(storage => void (text === undefined ? storage.removeItem(KEPT + key) : storage.setItem(KEPT + key, text)), String),

  /** The address names the draft, so that a reload comes back to it.
   * @param {string} title @param {string | undefined} draft */
  noteState(title, draft) {
    document.title = title;
    if (draft || hasUnsavedWork) history.replaceState(null, "", page.address() + (draft ? `#draft=${draft}` : ""));
    hasUnsavedWork = Boolean(draft);
  },

  address: () => location.origin + location.pathname,

  /** @param {string} name */
  parameter: name => new URLSearchParams(location.hash.slice(1)).get(name) ?? new URLSearchParams(location.search).get(name),
};

async function run() {
  const { gpu } = /** @type {{gpu?: {requestAdapter(): Promise<unknown>}}} */ (navigator);
  // On Linux, Chromium can refuse the first request while its GPU process starts again.
  const adapter = await gpu?.requestAdapter() ?? await new Promise(done => setTimeout(done, 500)).then(() => gpu?.requestAdapter());
  if (!adapter) return show("The editor needs WebGPU, which this browser does not offer here. It must be recent, and the page on HTTPS or on this computer.");
  const response = await fetch(new URL("editor.bin", import.meta.url));
  if (!response.ok || !response.body) throw new Error(`its server answers with status ${response.status}`);
  const inflated = response.body.pipeThrough(new DecompressionStream("gzip"));
  await init({ module_or_path: new Response(inflated, { headers: { "content-type": "application/wasm" } }) });
  const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
  await start(canvas, page);
  canvas.focus();
  status.hidden = true;
}

addEventListener("beforeunload", event => hasUnsavedWork && event.preventDefault());
// A link that is pasted over the address changes only its fragment.
addEventListener("hashchange", () => location.reload());
// The editor has its own uses for these.
addEventListener("keydown", event => (event.ctrlKey || event.metaKey) && "sodey".includes(event.key.toLowerCase()) && event.preventDefault(), true);
addEventListener("error", event => {
  if (typeof event.error === "string") show(`The editor has stopped. Reload the page to recover your work.\n${event.error}`);
});
run().catch(error => show(`The editor did not load: ${error.message ?? error}`));
