/** Storage that is blocked throws as soon as it is touched, and storage that is full when it is written. */
export function orElse<T>(fallback: T, use: () => T): T {
  try {
    return use();
  } catch {
    return fallback;
  }
}

/** Says whether storage took the write. */
export function tryToWrite(write: () => void): boolean {
  return orElse(false, () => {
    write();
    return true;
  });
}
