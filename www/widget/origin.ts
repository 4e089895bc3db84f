/** Where the loader came from. It is read as the script starts, which is the only time the browser tells. */

/** Set by the build: the view's file, relative to the loader. */
declare const VIEW_PATH: string;

const script = (document.currentScript ??
  document.querySelector('script[type="module"][src*="regatta.js"]')) as HTMLScriptElement | null;
const address = script?.src || location.href;

export const { origin } = new URL(address);
export const playgroundAddress = script?.dataset.playground ?? new URL("../../", address).href;

/** A classic script from another origin cannot import by a relative path. */
export const importView = (): Promise<typeof import("./view.ts")> =>
  import(/* @vite-ignore */ script ? new URL(VIEW_PATH, address).href : VIEW_PATH);
