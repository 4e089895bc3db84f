import { css, html, nothing, type TemplateResult } from "lit";
import { state } from "lit/decorators.js";
import { live } from "lit/directives/live.js";
import { DATA_TYPES } from "../../api/launch.ts";
import type { ArgumentForm, LaunchForm, RunResult } from "../compiler/types.ts";
import { replacesMost } from "../model/document.ts";
import { faultIn, GRID_FIELDS, launchText } from "../model/launch-text.ts";
import { choice, counted, inputText } from "../ui/controls.ts";
import { base, pane } from "../ui/styles.ts";
import { prose } from "../ui/syntax.ts";
import { element, Query, View } from "../ui/view.ts";
import "./buffer.ts";
import "./profile.ts";

const TYPES = DATA_TYPES.map((name) => [name, name] as const);

/** What the Run pane has to edit: a form, or why the launch has none. */
interface Sheet {
  /** The function that it is for. */
  name: string;
  /** The launch that it stands for; none if the form is made up. */
  launch?: string;
  form?: LaunchForm;
  error?: string;
  /** The user has typed in the form, whose text may be half a number. It is not made anew from that. */
  isEdited?: boolean;
}

interface Outcome {
  key: string;
  result?: RunResult;
  failure?: string;
  gridHeight?: number;
}

function gridHeight(launch: string): number {
  const { groups, block } = JSON.parse(launch.trimStart());
  return groups[1] * block[1];
}

/** In characters. More would hold up the page. */
const MOST_PRINTED = 200_000;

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
      .printed { max-height: 240px; margin-bottom: 6px; padding: 2px 8px; overflow: auto; background: var(--rg-raised); }
      .result.warn { white-space: pre-wrap; }
      .result { margin-top: 12px; padding-top: 10px; border-top: 1px solid var(--rg-line); overflow-wrap: anywhere; }
      .others { margin-top: 8px; overflow-wrap: anywhere; }
    `,
  ];

  @state() private showsJson = false;
  @state() private outcome?: Outcome;

  #sheet = new Query<Sheet>(this);
  #asked?: unknown;
  #edits = 0;
  #isReplacing = false;

  get #runKey(): string {
    const { revision, functionIndex, document } = this.playground;
    return `${revision} ${functionIndex} ${document.launch}`;
  }

  /** The last sheet, if it is of the function and the launch on show. */
  get #fittingSheet(): Sheet | undefined {
    const sheet = this.#sheet.value;
    const { function: shown, document } = this.playground;
    return sheet?.name === shown?.name && sheet?.launch === document.launch ? sheet : undefined;
  }

  async #fetchSheet(): Promise<Sheet> {
    const { function: shown, functionIndex, document } = this.playground;
    const sheet = { name: shown?.name ?? "", launch: document.launch };
    const [answer] = await Promise.allSettled([this.playground.ask("launchForm", functionIndex, sheet.launch)]);
    const typed = this.#fittingSheet;
    if (typed?.isEdited && (typed.launch !== sheet.launch || answer.status === "rejected")) return typed;
    return answer.status === "fulfilled"
      ? { ...sheet, form: answer.value }
      : { ...sheet, error: answer.reason.message };
  }

  protected override render(): unknown {
    const { function: shown, functionIndex, revision, document } = this.playground;
    if (!shown) return nothing;
    if (!shown.isKernel) return html`<p class="empty">Only a kernel can be launched, and ${shown.name} is not one.</p>`;
    // The form's own edits need no new sheet, but whatever takes their place does.
    if (!this.#fittingSheet?.isEdited) this.#asked = [document.launch, this.#edits];
    const last = this.#sheet.ask([revision, functionIndex, this.#asked], () => this.#fetchSheet());
    const sheet = this.#fittingSheet;
    const showsJson = this.showsJson || !!last?.error;
    const { key, result, gridHeight } = this.outcome ?? {};
    return html`<form @submit=${this.#run}>
      <div class="toolbar">
        <button class="primary">Run</button>
        <button type="button" @click=${this.#reset}>Launch from the signature</button>
        <span class="spacer"></span>
        <button type="button" class="quiet" aria-pressed=${showsJson} @click=${() => {
          this.showsJson = !showsJson;
        }}>JSON</button>
      </div>
      <div class="scroller">
        ${showsJson ? this.#renderJson(sheet) : sheet?.form ? this.#renderForm(sheet, sheet.form) : nothing}
        <div role="status">${this.#renderOutcome()}</div>
        ${result && key === this.#runKey ? html`<rg-profile .playground=${this.playground} .totals=${result.totals}></rg-profile>` : nothing}
        ${result?.buffers.map((buffer) => html`<rg-buffer .buffer=${buffer} .gridHeight=${gridHeight}></rg-buffer>`)}
      </div>
    </form>`;
  }

  /** A step of a tour may ask for the profile. */
  protected override updated(): void {
    const { wantedPane, profile } = this.playground;
    if (!wantedPane?.startsRun) return;
    wantedPane.startsRun = false;
    if (!profile) this.#run();
  }

  #renderJson(sheet?: Sheet): TemplateResult {
    const text = this.playground.document.launch ?? (sheet?.form ? launchText(sheet.form) : "");
    const error = this.#sheet.value?.error;
    const noteSelection = (event: Event) => {
      const { selectionStart, selectionEnd } = event.target as HTMLTextAreaElement;
      this.#isReplacing = replacesMost(selectionEnd - selectionStart, text.length);
    };
    const edit = (event: Event) => {
      this.showsJson = true;
      if (this.#isReplacing) this.playground.replace({ launch: inputText(event) });
      else this.playground.edit({ launch: inputText(event) });
    };
    return html`<textarea class="mono" aria-label="Launch" spellcheck="false" .value=${live(text)} @beforeinput=${noteSelection} @input=${edit}></textarea>
      <p class="warn">${prose(error === this.outcome?.failure ? "" : (error ?? ""))}</p>`;
  }

  #renderForm(sheet: Sheet, form: LaunchForm): TemplateResult {
    const edit = (change: Partial<LaunchForm>) => {
      Object.assign(sheet, { launch: launchText(Object.assign(form, change)), isEdited: true });
      this.#edits++;
      this.playground.edit({ launch: sheet.launch });
    };
    const fields = (Object.keys(GRID_FIELDS) as (keyof typeof GRID_FIELDS)[]).map(
      (name) =>
        html`<label><span class="muted">${GRID_FIELDS[name]}</span><input class="mono" .value=${live(form[name])} @input=${(event: Event) => edit({ [name]: inputText(event) })} /></label>`,
    );
    const rows = form.args.map((argument, at) => {
      const change = (part: Partial<ArgumentForm>) =>
        edit({ args: form.args.with(at, { ...(form.args[at] ?? argument), ...part }) });
      return html`
        <code class="name t-value">${argument.name}${argument.kind === "data" ? "[]" : ""}</code>
        ${argument.type ? choice(`Type of ${argument.name}`, TYPES, argument.type, (type) => change({ type })) : html`<span class="muted">${argument.kind === "lds" ? "LDS bytes" : "JSON"}</span>`}
        <input class="mono" aria-label=${argument.name} .value=${live(argument.text)} @input=${(event: Event) => change({ text: inputText(event) })} />`;
    });
    const others = form.others.map(({ key, json }) => `${key}: ${json.length > 40 ? "…" : json}`).join(", ");
    return html`
      <div class="shape">${fields}</div>
      <div class="arguments">${rows}</div>
      ${others ? html`<p class="others muted">Also, under JSON: <code>${others}</code></p>` : nothing}`;
  }

  #renderOutcome(): unknown {
    if (!this.outcome) return nothing;
    const { key, result, failure = "" } = this.outcome;
    const stale = key === this.#runKey ? nothing : html`<span class="tag warn">Stale</span>`;
    if (!result) return html`<p class="result warn">${prose(failure)} ${stale}</p>`;
    const { instructions, scratchDwords, cycles, warnings } = result;
    return html`<div class="result">
      ${result.printed ? html`<pre class="printed" tabindex="0" role="group" aria-label="Printed">${result.printed.slice(0, MOST_PRINTED)}${result.printed.length > MOST_PRINTED ? "…" : ""}</pre>` : nothing}
      ${warnings.map((warning) => html`<p class="warn"><b>Warning.</b> ${prose(warning)}</p>`)}
      <p>
        <b>${counted(instructions, "instruction")}</b> issued, <b>${counted(scratchDwords, "scratch dword")}</b> moved,
        <b>${counted(cycles, "cycle")}</b> ${stale}
      </p>
      <p class="muted">Summed over waves. Cycles come from a model, not from a GPU. Elements that changed are in bold.</p>
    </div>`;
  }

  #reset(): void {
    this.outcome = undefined;
    this.playground.replace({ launch: undefined });
  }

  async #run(event?: Event): Promise<void> {
    event?.preventDefault();
    const { playground } = this;
    playground.moveOn();
    const isCompiled = await playground.settled();
    const key = this.#runKey;
    try {
      if (!isCompiled) throw new Error("Nothing ran: this text has not compiled.");
      const { functionIndex, document } = playground;
      const typed = this.#fittingSheet?.form;
      const fault = typed && faultIn(typed);
      if (fault) throw new Error(fault);
      const launch = document.launch ?? launchText(await playground.ask("launchForm", functionIndex));
      this.outcome = {
        key,
        result: await playground.run(launch),
        gridHeight: gridHeight(launch),
      };
    } catch (error) {
      this.outcome = { key, failure: (error as Error).message };
    }
  }
}
