// Supplied by the build: see web/tools/go-runtime.ts.

declare module 'go-runtime' {
  export interface Go {
    importObject: WebAssembly.Imports;
    exit(code: number): void;
    run(instance: WebAssembly.Instance): Promise<void>;
    _resume(): void;
    _scheduledTimeouts: Map<number, unknown>;
  }
  export function createGo(scope: object): Go;
}

/** A hash of the sources, which the binary carries too. */
declare const BUILD_ID: string;
