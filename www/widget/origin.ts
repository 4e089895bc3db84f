/** Where the loader came from. It is read as the script starts, which is the only time the browser tells. */

/** Set by the build: the view's file, relative to the loader. */
declare const VIEW_PATH: string;

const script = (document.currentScript ??
  document.querySelector('script[type="module"][src*="regatta.js"]')) as HTMLScriptElement | null;
const address = script?.src || location.href;

export const { origin } = new URL(address);
export const playgroundAddress = script?.dataset.playground ?? new URL("../../", address).href;

let failures = 0;

/** A classic script from another origin cannot import by a relative path. A browser never asks again for an address that failed. */
export async function importView(): Promise<typeof import("./view.ts")> {
  const attempt = failures;
  const path = attempt ? `${VIEW_PATH}?${attempt}` : VIEW_PATH;
  try {
    return await import(/* @vite-ignore */ script ? new URL(path, address).href : path);
  } catch (error) {
    failures = Math.max(failures, attempt + 1);
    throw error;
  }
}
