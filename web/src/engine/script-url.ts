// Injected into the classic-script bundle, which has no import.meta. currentScript is set only while it first runs.

const scriptUrl = (globalThis.document?.currentScript as HTMLScriptElement | null)?.src || globalThis.location?.href;

export { scriptUrl as 'import.meta.url' };
