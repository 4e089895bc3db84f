declare module "virtual:examples" {
  export interface Example {
    /** The file's name. */
    name: string;
    title: string;
    sentence: string;
    options: import("../compiler/types.ts").Options;
    source(): Promise<string>;
    /** For source: what clang makes of it. */
    ir?(): Promise<string>;
    /** IR that the gallery shows as its source. Links to it still work. */
    hasSource: boolean;
    launch?(): Promise<string>;
  }

  const examples: Example[];
  export default examples;
}
