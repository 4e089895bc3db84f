/** Finds out what the host's content security policy refuses, since the errors that it causes do not say. */
const needed = new Set<string>();

export const policyChanges = new EventTarget();

export function watchPolicy(origin: string): void {
  document.addEventListener("securitypolicyviolation", ({ blockedURI, effectiveDirective, disposition }) => {
    const directive = effectiveDirective.replace("-elem", "");
    // A forbidden worker stops nothing: the compiler then runs on the main thread.
    if (disposition !== "enforce" || directive === "worker-src") return;
    if (/^(wasm-)?eval$/.test(blockedURI)) needed.add("script-src 'wasm-unsafe-eval'");
    else if (`${blockedURI}/`.startsWith(`${origin}/`)) needed.add(`${directive} ${origin}`);
    policyChanges.dispatchEvent(new Event("change"));
  });
}

export function policyAdvice(): string | undefined {
  return needed.size ? `This page's content security policy needs ${[...needed].join(" and ")}.` : undefined;
}
