// The document, as the game's `web/page.rs` sees it. Workers load this too, so loading it touches nothing.

/**
 * What other scripts may read, as `window.foxrain`.
 * @type {{state: "loading" | "playing" | "over" | "failed", error?: string, report?: object}}
 */
export const foxrain = { state: "loading" };

/** The share of the progress bar that the download takes. */
const DOWNLOAD = 0.3;

/** @type {WebAssembly.Module | undefined} */
let compiled;

/** @type {File[]} */
let dropped = [];

/** @param {string} id @returns {HTMLElement} */
function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @returns {HTMLCanvasElement} */
export function canvas() {
  return /** @type {HTMLCanvasElement} */ (element("game"));
}

/**
 * eframe sizes the canvas by what a resize observer says, which leaves out a pixel ratio that is emulated.
 * @returns {boolean} Whether that had to be put right.
 */
export function fitCanvas() {
  const game = canvas();
  const [width, height] = [innerWidth, innerHeight].map(side => Math.round(side * devicePixelRatio));
  const isOff = Math.max(Math.abs(game.width - width), Math.abs(game.height - height)) > 1 + devicePixelRatio;
  if (isOff) Object.assign(game, { width, height });
  return isOff;
}

/** @returns {boolean} */
export function hasTouchScreen() {
  return matchMedia("(pointer: coarse)").matches;
}

/** @returns {boolean} */
export function isHidden() {
  return document.hidden;
}

/** @param {number} milliseconds @returns {Promise<void>} */
export function sleep(milliseconds) {
  return new Promise(wake => setTimeout(wake, milliseconds));
}

/** @returns {number} */
export function processorCount() {
  return navigator.hardwareConcurrency;
}

/** @param {WebAssembly.Module} module What each worker is to run. */
export function setModule(module) {
  compiled = module;
}

/** @returns {Worker} */
export function startWorker() {
  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  worker.postMessage(compiled);
  return worker;
}

/** @returns {string[]} Names and values in turn. */
export function query() {
  return [...new URLSearchParams(location.search)].flat();
}

/**
 * Sets or removes one flag, and leaves the others as they were typed.
 * @param {string} name
 * @param {string | undefined} value
 */
export function setQuery(name, value) {
  const others = location.search.slice(1).split("&").filter(pair => pair && pair.split("=")[0].toLowerCase() !== name);
  const own = value === undefined ? [] : [`${name}=${encodeURI(value)}`];
  history.replaceState(null, "", `?${[...others, ...own].join("&")}`);
}

/** @param {string} reference @returns {string} With the braces of a template kept. */
export function absoluteUrl(reference) {
  const url = URL.canParse(reference, location.href) ? new URL(reference, location.href).href : reference;
  return url.replaceAll("%7B", "{").replaceAll("%7D", "}");
}

/** @param {string} url @returns {Promise<ArrayBuffer>} */
export async function download(url) {
  const response = await fetch(url).catch(() => {
    throw new Error("no answer: its server is out of reach or, if it is another than this page's, likely lacks CORS");
  });
  if (!response.ok) throw new Error(`its server answers with status ${response.status}`);
  return response.arrayBuffer();
}

/** Takes the files that are dropped anywhere on the page, before eframe or the browser does. */
export function acceptDrops() {
  addEventListener("dragover", event => event.preventDefault(), true);
  addEventListener("drop", event => {
    event.preventDefault();
    event.stopPropagation();
    dropped = Array.from(event.dataTransfer?.files ?? []);
  }, true);
}

/** @returns {File[]} The game starts again with these, so they end any error. */
export function takeDropped() {
  if (dropped.length > 0) {
    Object.assign(foxrain, { state: "loading", error: undefined, report: undefined });
    for (const id of ["error", "again"]) element(id).hidden = true;
    for (const id of ["progress", "status"]) element(id).hidden = false;
  }
  return dropped.splice(0);
}

/** @param {File} file @returns {string} */
export function nameOf(file) {
  return file.name;
}

/** @param {number} share Of the whole bar. @param {string} text */
function showProgress(share, text) {
  if (foxrain.state === "failed") return;
  foxrain.state = "loading";
  element("cover").hidden = false;
  /** @type {HTMLProgressElement} */ (element("progress")).value = share;
  element("status").textContent = text;
}

/** @param {number} share Of the download. */
export function showDownload(share) {
  showProgress(DOWNLOAD * share, "Downloading the game…");
}

/** @param {number} share Of what follows the download. @param {string} text */
export function showLoading(share, text) {
  showProgress(DOWNLOAD + (1 - DOWNLOAD) * share, text);
}

export function showGame() {
  if (foxrain.state === "failed") return;
  if (foxrain.state === "loading") foxrain.state = "playing";
  element("cover").hidden = true;
  canvas().focus();
}

/**
 * Covers the game. Only the first error is shown: the rest follow from it.
 * @param {string} text
 */
export function showError(text) {
  if (foxrain.state === "failed") return;
  Object.assign(foxrain, { state: "failed", error: text });
  element("error").textContent = text;
  for (const id of ["cover", "error", "again"]) element(id).hidden = false;
  for (const id of ["progress", "status"]) element(id).hidden = true;
  element("plain").hidden = location.search.length < 2;
}

/** @param {string} json */
export function publishReport(json) {
  Object.assign(foxrain, { state: "over", report: JSON.parse(json) });
}
