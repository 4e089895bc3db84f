/** Runs one job at a time. A job given meanwhile waits, and a later one takes its place. */
export class Latest {
  #next?: () => Promise<void>;
  #isRunning = false;
  #idle = Promise.resolve();

  /** Resolves when no job is running or waiting. */
  get idle(): Promise<void> {
    return this.#idle;
  }

  run(job: () => Promise<void>): void {
    this.#next = job;
    if (!this.#isRunning) this.#idle = this.#drain();
  }

  async #drain(): Promise<void> {
    this.#isRunning = true;
    while (this.#next) {
      const current = this.#next;
      this.#next = undefined;
      await current().catch(reportError);
    }
    this.#isRunning = false;
  }
}
