// For the type checker: what the page uses of the script that wasm-bindgen writes.

export default function init(options: { module_or_path: Response }): Promise<unknown>;
export function start(canvas: HTMLCanvasElement, page: object): Promise<void>;
