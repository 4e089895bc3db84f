import { type KernelEntry, Library, Session } from "../../generated/regatta.js";
import { type Figures, figuresOf } from "./figures.ts";
import type { Options, Problem } from "./types.ts";

/** A survey gives way to other requests after this long. */
const SURVEY_MS = 20;

/** Which kernel of a library is wanted. */
export interface Focus {
  /** A kernel, or a function that one calls. */
  name?: string;
  /** The text is the last one edited, so a kernel that has lost its name is still in its place. */
  keepsPlace: boolean;
}

export interface Catalogue {
  kernels: KernelEntry[];
  /** The index of the one that was compiled. */
  shown: number;
}

export interface Surveyed {
  figures?: Figures;
  fault?: Pick<Problem, "line" | "message">;
}

/** The library that a desk's text is, if it is one, with the figures of those kernels that have been compiled. */
export class Shelf {
  #open?: Catalogue & { library: Library; options: Options };
  #assembly?: string;
  /** By all that they depend on. What one survey does not ask for is gone after the next. */
  #known = new Map<string, Figures>();
  #knownBefore = new Map<string, Figures>();

  /** The name of the kernel that was compiled. */
  get shown(): string | undefined {
    return this.#open?.kernels[this.#open.shown]?.name;
  }

  /** Gives the text to compile, or nothing if this is no library. */
  open(
    text: string,
    options: Options,
    { name, keepsPlace }: Focus,
  ): { source: string; library: Catalogue } | undefined {
    const place = (keepsPlace && this.#open?.shown) || 0;
    this.close();
    const library = Library.of(text);
    if (!library) {
      for (const figures of [this.#known, this.#knownBefore]) figures.clear();
      return undefined;
    }
    const kernels = library.kernels();
    const shown = (name === undefined ? undefined : library.kernelWith(name)) ?? Math.min(place, kernels.length - 1);
    this.#open = { library, options: { ...options, trace: "off" }, kernels, shown };
    return { source: library.excerpt(shown), library: { kernels, shown } };
  }

  close(): void {
    this.#open?.library.free();
    this.#open = this.#assembly = undefined;
  }

  assembly(): string | undefined {
    this.#assembly ??= this.#open?.library.assembly(this.#open.options);
    return this.#assembly;
  }

  survey(first: number): Surveyed[] {
    if (!this.#open) return [];
    const { library, options, kernels } = this.#open;
    const deadline = performance.now() + SURVEY_MS;
    const surveyed: Surveyed[] = [];
    for (let index = first; index < kernels.length && performance.now() < deadline; index++) {
      surveyed.push(this.#surveyOne(library.excerpt(index), options, kernels[index]?.name));
    }
    if (first + surveyed.length === kernels.length) [this.#knownBefore, this.#known] = [this.#known, new Map()];
    return surveyed;
  }

  #surveyOne(source: string, options: Options, name?: string): Surveyed {
    // A line that is added above a kernel changes none of its figures.
    const key = JSON.stringify(options) + source.replace(/\n{2,}/g, "\n");
    let figures = this.#known.get(key) ?? this.#knownBefore.get(key);
    if (!figures) {
      const session = new Session();
      const { report, diagnostics } = session.update(source, options);
      session.free();
      const own = report?.functions.find((each) => each.name === name);
      if (!own) return { fault: diagnostics.find(({ severity }) => severity === "error") };
      figures = figuresOf(own);
    }
    this.#known.set(key, figures);
    return { figures };
  }
}
