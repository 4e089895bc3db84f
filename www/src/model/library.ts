import type { Catalogue, Surveyed } from "../compiler/shelf.ts";
import type { KernelEntry } from "../compiler/types.ts";

/** Typing comes first: the other kernels are compiled only once the text has been still for this long. */
const SETTLE_MS = 600;

export type Named = Pick<KernelEntry, "name" | "displayName">;

/** What is known of the kernels that are not on show. They are compiled in the background, a few at a time. */
export class LibraryState {
  /** Absent unless the text is a library. */
  kernels?: KernelEntry[];
  /** Of the first so many kernels. Each change makes a new list. */
  surveyed: Surveyed[] = [];

  #shown = 0;
  #survey: (first: number) => Promise<Surveyed[]>;
  #changed: () => void;
  /** The survey under way; another value stops it. */
  #current?: symbol;

  constructor(survey: (first: number) => Promise<Surveyed[]>, changed: () => void) {
    this.#survey = survey;
    this.#changed = changed;
  }

  get faulty(): KernelEntry[] {
    return this.kernels?.filter((_, index) => this.surveyed[index]?.fault) ?? [];
  }

  get status(): string {
    const { faulty, surveyed, kernels = [] } = this;
    const onShow = `The panes show one of ${kernels.length} kernels.`;
    const [first] = faulty;
    const others = faulty.length > 1 ? ` and ${faulty.length - 1} more do` : " does";
    if (first) return `${onShow} ${first.displayName}${others} not compile.`;
    if (surveyed.length < kernels.length) return `${onShow} Compiling the others: ${surveyed.length} done.`;
    return `${onShow} The list of kernels has the figures of all.`;
  }

  /** The kernel that a line lies in, unless that is the one that was compiled. */
  otherKernelAt(line: number): string | undefined {
    return this.kernels?.find(
      (kernel, index) => index !== this.#shown && kernel.line <= line && line <= kernel.lastLine,
    )?.name;
  }

  pause(): void {
    this.#current = undefined;
  }

  /** Takes what a compile found. A text that is no library and has a fault changes nothing, as in the panes. */
  receive(catalogue: Catalogue | undefined, hasCompiled: boolean): void {
    if (!catalogue && !hasCompiled) return;
    this.kernels = catalogue?.kernels;
    this.#shown = catalogue?.shown ?? 0;
    this.surveyed = [];
    if (catalogue) this.#surveyAll();
  }

  async #surveyAll(): Promise<void> {
    const current = Symbol();
    this.#current = current;
    await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
    while (this.#current === current && this.surveyed.length < (this.kernels?.length ?? 0)) {
      const more = await this.#survey(this.surveyed.length).catch((error: Error) => [this.#faultOf(error)]);
      if (this.#current !== current || more.length === 0) return;
      this.surveyed = [...this.surveyed, ...more];
      this.#changed();
    }
  }

  /** The compiler was stopped at the next kernel. */
  #faultOf({ message }: Error): Surveyed {
    return { fault: { line: this.kernels?.[this.surveyed.length]?.line ?? 0, message } };
  }
}
