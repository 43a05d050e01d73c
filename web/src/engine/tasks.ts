// How Go gives the browser a turn. A goroutine that yields only hands over to another goroutine.

/** Only Node has it. A browser's polyfill would be a throttled timer. */
const immediate = typeof document === 'undefined' ? globalThis.setImmediate : undefined;

// Taken now, so that a test's fake timers do not stop Go's.
const timeout = globalThis.setTimeout;

export class Tasks {
  readonly #queue: (() => void)[] = [];
  #channel: MessageChannel | undefined;

  /** Runs `work` in a task of its own. Hidden tabs throttle timers, but not messages. */
  readonly soon = (work: () => void): void => {
    if (immediate) return void immediate(work);
    if (!this.#channel) {
      this.#channel = new MessageChannel();
      this.#channel.port1.onmessage = () => this.#queue.shift()?.();
      globalThis.addEventListener?.('pageshow', this.#repost);
    }
    this.#queue.push(work);
    this.#channel.port2.postMessage(0);
  };

  next(): Promise<void> {
    return new Promise((resolve) => this.soon(resolve));
  }

  /** Firefox drops a message that arrives while the page is in the back/forward cache. One too many does no harm. */
  readonly #repost = (): void => {
    for (const _ of this.#queue) this.#channel?.port2.postMessage(0);
  };

  /** A timer that does not keep Node running. */
  readonly after = (work: () => void, ms: number): unknown => {
    const timer = timeout(work, ms);
    return timer.unref?.() ?? timer;
  };

  close(): void {
    globalThis.removeEventListener?.('pageshow', this.#repost);
    this.#channel?.port1.close();
    this.#queue.length = 0;
  }
}
