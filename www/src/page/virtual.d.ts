declare module "virtual:examples" {
  export interface Example {
    /** The file's name. */
    name: string;
    title: string;
    sentence: string;
    options: import("../compiler/types.ts").Options;
    source(): Promise<string>;
    launch?(): Promise<string>;
  }

  const examples: Example[];
  export default examples;
}
