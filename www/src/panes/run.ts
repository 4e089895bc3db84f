import { css, html, nothing, type TemplateResult } from "lit";
import { state } from "lit/decorators.js";
import { DATA_TYPES } from "../../api/launch.ts";
import type { ArgumentForm, LaunchForm, RunResult } from "../compiler/types.ts";
import { choice, counted, inputText } from "../ui/controls.ts";
import { base, pane } from "../ui/styles.ts";
import { prose } from "../ui/syntax.ts";
import { element, Query, View } from "../ui/view.ts";

const TYPES = DATA_TYPES.map((name) => [name, name] as const);
const ELEMENTS_AT_FIRST = 64;

/** Numbers stay text from the form to the simulator, so that 64-bit integers stay exact. */
function launchText({ kernel, groups, block, dynamicLds, args }: LaunchForm): string {
  const items = (text: string) =>
    (text.match(/[^\s,]+/g) ?? []).map((item) => (/^-?\d/.test(item) ? item : JSON.stringify(item)));
  const list = (text: string) => `[${items(text).join(", ")}]`;
  const argument = ({ kind, type, text }: ArgumentForm) => {
    const content = kind === "data" || items(text).length !== 1 ? list(text) : items(text)[0];
    return kind === "lds" ? `{"lds": ${content}}` : `{"type": "${type}", "${kind}": ${content}}`;
  };
  return `{"kernel": ${JSON.stringify(kernel)}, "groups": ${list(groups)}, "block": ${list(block)}, "dynamic_lds": ${items(dynamicLds)[0] ?? 0},
 "args": [${args.map((each) => `\n  ${argument(each)}`).join(",")}]}`;
}

@element("rg-run")
export class Run extends View {
  static override styles = [
    base,
    pane,
    css`
      form { display: contents; }
      .scroller { flex: 1; min-height: 0; padding: 10px; overflow: auto; }
      .shape { display: flex; flex-wrap: wrap; gap: 6px 14px; margin-bottom: 10px; }
      .shape input { width: 88px; }
      .arguments { display: grid; grid-template-columns: fit-content(30%) auto 1fr; align-items: center; gap: 5px 8px; }
      .name { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
      textarea { width: 100%; height: 200px; resize: vertical; }
      .result { margin-top: 12px; padding-top: 10px; border-top: 1px solid var(--rg-line); overflow-wrap: anywhere; }
      h3 { margin: 12px 0 3px; font-size: 12px; }
      h3 span { font-weight: 400; }
      .elements { display: flex; flex-wrap: wrap; gap: 1px; }
      .elements li { min-width: var(--width); padding: 0 5px; background: var(--rg-raised); text-align: right; }
      .elements .written { background: var(--rg-lit); font-weight: 700; }
    `,
  ];

  @state() private showsJson = false;
  @state() private outcome?: { key: string; result?: RunResult; failure?: string };
  @state() private expanded: number[] = [];

  #form = new Query<LaunchForm>(this);
  /** The launch that the form itself last wrote, and the one that the form was made from. */
  #written?: { text: string; from?: string };

  get #runKey(): string {
    const { revision, functionIndex, document } = this.playground;
    return `${revision} ${functionIndex} ${document.launch}`;
  }

  protected override render(): unknown {
    const { function: shown, functionIndex, revision, document } = this.playground;
    if (!shown) return nothing;
    if (!shown.isKernel) return html`<p class="empty">Only a kernel can be launched, and ${shown.name} is not one.</p>`;
    // The form is not made anew from its own half-typed text.
    const from = this.#written && this.#written.text === document.launch ? this.#written.from : document.launch;
    const form = this.#form.ask([revision, functionIndex, from], () =>
      this.playground.ask("launchForm", functionIndex, document.launch),
    );
    const edit = (change: Partial<LaunchForm>) => {
      if (!form) return;
      this.#written = { text: launchText(Object.assign(form, change)), from };
      this.playground.edit({ launch: this.#written.text });
    };
    const showsJson = this.showsJson || !!this.#form.error;
    const text = showsJson ? (document.launch ?? (form && launchText(form))) : form && launchText(form);
    return html`<form @submit=${(event: Event) => this.#run(event, text)}>
      <div class="toolbar">
        <button class="primary">Run</button>
        <button type="button" @click=${this.#reset}>Launch from the signature</button>
        <span class="spacer"></span>
        <button type="button" class="quiet" aria-pressed=${showsJson} @click=${() => {
          this.showsJson = !showsJson;
        }}>JSON</button>
      </div>
      <div class="scroller">
        ${showsJson ? this.#renderJson(text ?? "") : form ? this.#renderForm(form, edit) : nothing}
        <div role="status">${this.#renderOutcome()}</div>
        ${this.outcome?.result?.buffers.map((buffer, at) => this.#renderBuffer(buffer, at))}
      </div>
    </form>`;
  }

  #renderJson(text: string): TemplateResult {
    const edit = (event: Event) => {
      this.showsJson = true;
      this.playground.edit({ launch: inputText(event) });
    };
    return html`<textarea class="mono" aria-label="Launch" spellcheck="false" .value=${text} @input=${edit}></textarea>
      <p class="warn">${prose(this.#form.error ?? "")}</p>`;
  }

  #renderForm(form: LaunchForm, edit: (change: Partial<LaunchForm>) => void): TemplateResult {
    const field = (label: string, name: "groups" | "block" | "dynamicLds") =>
      html`<label><span class="muted">${label}</span><input class="mono" .value=${form[name]} @input=${(event: Event) => edit({ [name]: inputText(event) })} /></label>`;
    const rows = form.args.map((argument, at) => {
      const change = (part: Partial<ArgumentForm>) =>
        edit({ args: form.args.with(at, { ...(form.args[at] ?? argument), ...part }) });
      return html`
        <code class="name t-value">${argument.name}${argument.kind === "data" ? "[]" : ""}</code>
        ${argument.kind === "lds" ? html`<span class="muted">LDS bytes</span>` : choice(`Type of ${argument.name}`, TYPES, argument.type, (type) => change({ type }))}
        <input class="mono" aria-label=${argument.name} .value=${argument.text} @input=${(event: Event) => change({ text: inputText(event) })} />`;
    });
    return html`
      <div class="shape">${field("Groups", "groups")}${field("Block", "block")}${field("Dynamic LDS", "dynamicLds")}</div>
      <div class="arguments">${rows}</div>`;
  }

  #renderOutcome(): unknown {
    if (!this.outcome) return nothing;
    const { key, result, failure = "" } = this.outcome;
    const stale = key === this.#runKey ? nothing : html`<span class="tag warn">Stale</span>`;
    if (!result) return html`<p class="result warn">${prose(failure)} ${stale}</p>`;
    const { instructions, scratchDwords, cycles } = result;
    return html`<div class="result">
      <p>
        <b>${counted(instructions, "instruction")}</b> issued, <b>${counted(scratchDwords, "scratch dword")}</b> moved,
        <b>${counted(cycles, "cycle")}</b> ${stale}
      </p>
      <p class="muted">Summed over waves. Cycles come from a model, not from a GPU. Elements that changed are in bold.</p>
    </div>`;
  }

  #renderBuffer({ name, length, elements, changed }: RunResult["buffers"][number], at: number): TemplateResult {
    const shown = this.expanded.includes(at) ? elements : elements.slice(0, ELEMENTS_AT_FIRST);
    const width = Math.max(3, ...shown.map((text) => text.length));
    return html`
      <h3><code class="t-value">${name}</code> <span class="muted">${counted(length, "element")}, ${changed.filter(Boolean).length || "none"} changed${length > elements.length ? ` of the first ${elements.length}` : ""}</span></h3>
      <ul class="elements mono" aria-label="Buffer ${name}" .style=${`--width: calc(${width}ch + 10px)`}>
        ${shown.map((text, index) => html`<li class=${changed[index] ? "written" : ""} title="[${index}]">${text}</li>`)}
      </ul>
      ${
        shown.length < elements.length
          ? html`<button type="button" class="link" @click=${() => {
              this.expanded = [...this.expanded, at];
            }}>Show ${elements.length}</button>`
          : nothing
      }`;
  }

  #reset(): void {
    this.#form = new Query(this);
    this.outcome = undefined;
    this.playground.edit({ launch: undefined });
  }

  async #run(event: Event, launch?: string): Promise<void> {
    event.preventDefault();
    if (launch === undefined) return;
    const key = this.#runKey;
    try {
      this.outcome = { key, result: await this.playground.ask("run", launch) };
    } catch (error) {
      this.outcome = { key, failure: (error as Error).message };
    }
  }
}
