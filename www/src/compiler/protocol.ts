import type { Desk } from "./desk.ts";

/** What can be asked of the compiler. Each owner has a desk of its own, which holds its last good compilation. */
export type Method = Exclude<keyof Desk, "free" | "update" | "runWatched" | "tell" | "diff" | "align">;
export type Arguments<M extends Method> = Parameters<Desk[M]>;
export type Answer<M extends Method> = Awaited<ReturnType<Desk[M]>>;

export interface Question {
  method: Method;
  args: unknown[];
}

export interface Call extends Question {
  id: number;
  owner: number;
}

export type Request = { start: WebAssembly.Module } | { release: number } | Call;

/** After a trap the instance cannot be trusted, and must be replaced. */
export type Reply =
  { id: number; progress: string } | { id: number; answer: unknown } | { id: number; error: string; trapped: boolean };
