import type { Job, Lowered, Step } from "../../api/clang/driver.ts";

/** The files of clang, which lie in one folder beside its worker. The build makes this. */
export interface Manifest {
  /** Each file as a gzip stream, cut into pieces. */
  files: Record<string, Piece[]>;
}

export interface Piece {
  name: string;
  bytes: number;
}

/** What the page knows of them. */
export interface Whereabouts {
  worker: string;
  pieces: string[];
  bytes: number;
}

/** The cache that holds the worker and the pieces. The service worker looks there too. */
export const CACHE = "regatta clang";

/** The worker starts to load at once. After `ready` it is given one job at a time. */
export type Request = Job;
export type Reply = { arrived: number } | { ready: true } | { step: Step } | { lowered: Lowered } | { failure: string };
