/** Runs one job at a time. A job given meanwhile waits, and a later one takes its place. */
export class Latest {
  #next?: () => Promise<void>;
  #isRunning = false;

  async run(job: () => Promise<void>): Promise<void> {
    this.#next = job;
    if (this.#isRunning) return;
    this.#isRunning = true;
    while (this.#next) {
      const current = this.#next;
      this.#next = undefined;
      await current().catch(reportError);
    }
    this.#isRunning = false;
  }
}
