import { css, html, nothing, type TemplateResult } from "lit";
import { property, state } from "lit/decorators.js";
import type { FileReport, FunctionReport, Target } from "../compiler/types.ts";
import type { Topic } from "../model/document.ts";
import { counted } from "./controls.ts";
import { base } from "./styles.ts";
import { highlight } from "./syntax.ts";
import { element, View } from "./view.ts";

const ROWS_AT_A_TIME = 200;

/** What stands behind one card of the summary. Every place and value in it leads to the panes. */
@element("rg-summary-details")
export class SummaryDetails extends View {
  static override styles = [
    base,
    css`
      .drawer {
        display: flex;
        flex-wrap: wrap;
        align-items: start;
        gap: 10px 36px;
        max-height: min(210px, 32vh);
        padding: 10px 12px;
        overflow: auto;
        border-top: 1px solid var(--rg-line);
        background: var(--rg-raised);
      }
      .drawer > div { flex: 1 1 320px; }
      .drawer > table + div { position: sticky; top: 0; }
      p { max-width: 80ch; margin-bottom: 4px; }
      td:not(:last-child) { white-space: nowrap; }
      td:last-child { min-width: 11ch; }
      td.reason { min-width: 32ch; }
      .chips { display: flex; flex-wrap: wrap; gap: 3px; }
      .chips button { min-height: 24px; padding: 0 6px; border-color: var(--rg-line); }
      .lit, .chips .lit { background: var(--rg-lit); }
    `,
  ];

  @property() topic: Topic = "registers";
  @state() private rows = ROWS_AT_A_TIME;

  protected override render(): unknown {
    const report = this.playground.function;
    const parts = {
      registers: this.#registers,
      occupancy: this.#occupancy,
      pressure: this.#pressure,
      spills: this.#spills,
      inserted: this.#inserted,
    };
    return html`<div class="drawer" role="group" aria-label="Details" tabindex="0" @pointerleave=${() => this.playground.hover()}>
      ${report ? parts[this.topic].call(this, report) : nothing}
    </div>`;
  }

  #registers({ vgprs, sgprs, agprs, externalCalls: calls, notes }: FunctionReport): TemplateResult {
    const row = (name: string, file: FileReport) => html`<tr>
      <th scope="row">${name}</th><td class="figure">${file.used}</td><td class="figure">${file.peak.registers}</td>
      <td class="figure">${file.finalPeak}</td>
      <td class="figure">${file.lostToAlignment}</td><td class="figure">${file.budget}</td><td>${file.budgetSetBy}</td>
    </tr>`;
    return html`
      <table>
        <tr><td></td>${["Used", "Peak before allocation", "Final peak", "Lost to alignment", "Budget"].map((name) => html`<th class="figure">${name}</th>`)}<th>Set by</th></tr>
        ${row(agprs ? `VGPRs, with ${counted(agprs, "AGPR")}` : "VGPRs", vgprs)}${row("SGPRs", sgprs)}
      </table>
      <div>${notes.map((note) => html`<p>${note}</p>`)}${calls.length ? html`<p>Calls <code>${calls.join(", ")}</code></p>` : nothing}</div>`;
  }

  #occupancy({ occupancy, registersReservedFor }: FunctionReport): TemplateResult {
    if (!occupancy) return html`<p>This function runs in the waves of the kernels that call it.</p>`;
    return html`
      <table>
        <tr><th>Resource</th><th class="figure">Taken</th><th class="figure">Allows waves</th><td></td></tr>
        ${occupancy.limits.map(
          ({
            resource,
            taken,
            waves,
          }) => html`<tr><td>${resource}</td><td class="figure">${taken}</td><td class="figure">${waves}</td>
            <td>${occupancy.limitedBy.includes(resource) ? html`<span class="tag warn">the limit</span>` : nothing}</td></tr>`,
        )}
      </table>
      <div>
        <p>${occupancy.advice}.</p>
        ${
          occupancy.next?.vgprsToFree && !registersReservedFor
            ? html`<button @click=${() => this.#tryWaves(occupancy.next?.waves)}>Compile for ${occupancy.next.waves} waves</button>`
            : nothing
        }
      </div>`;
  }

  #tryWaves(wavesPerSimd?: number): void {
    this.playground.edit({ options: { ...this.playground.document.options, maxVgprs: undefined, wavesPerSimd } });
  }

  #pressure({ vgprs, sgprs }: FunctionReport): TemplateResult {
    const side = (
      name: string,
      { peak, lostToAlignment }: FileReport,
    ) => html`<div role="group" aria-label="${name}s at the peak">
      <p>
        <b>${counted(peak.registers, name)}</b> live at once
        ${peak.line ? html`at ${this.#link(`line ${peak.line}`, { kind: "source", line: peak.line })}` : nothing}
        in <code>${peak.block}</code>${peak.loopDepth ? `, at loop depth ${peak.loopDepth}` : ""}, before allocation.
        ${lostToAlignment ? `Alignment costs ${lostToAlignment} more.` : ""}
      </p>
      <div class="chips">${this.#some(peak.values, ({ id, name, registers, variable }) =>
        this.#value(
          id,
          html`${name}${variable ? ` (${variable})` : ""}${registers > 1 ? html`<span class="muted"> ×${registers}</span>` : nothing}`,
        ),
      )}</div>
    </div>`;
    return html`${side("VGPR", vgprs)}${side("SGPR", sgprs)}`;
  }

  #spills({ spills, spillsWithCallees: all, stackObjectBytes }: FunctionReport): TemplateResult {
    const deepestFirst = spills.list.toSorted((a, b) => b.loopDepth - a.loopDepth);
    return html`
      ${
        spills.list.length
          ? html`<table>
              <tr><th>Assembly</th><th>What</th><th>Value</th><th>Place</th><th class="figure">Loop depth</th><th>Reason</th></tr>
              ${this.#some(
                deepestFirst,
                (spill) => html`<tr class=${this.#lineClass(spill.assemblyLine)}>
                <td>${this.#assemblyLink(spill.assemblyLine)}</td><td>${spill.kind}</td><td><code class="t-value">${spill.value}</code></td>
                <td>${spill.place}</td><td class="figure ${spill.loopDepth ? "warn" : ""}">${spill.loopDepth}</td><td class="reason">${spill.reason}</td>
              </tr>`,
              )}
            </table>`
          : nothing
      }
      <div>
        <p>${all.verdict}.</p>
        ${all.callees.length ? html`<p>Choose a callee to see its spills: <code>${all.callees.join(", ")}</code></p>` : nothing}
        ${spills.scratchBytes ? html`<p>Spills and saved registers take ${counted(spills.scratchBytes, "byte")} of scratch per lane.</p>` : nothing}
        ${stackObjectBytes ? html`<p>Stack objects, which are not spills, take ${counted(stackObjectBytes, "byte")} of scratch per lane.</p>` : nothing}
        ${spills.rematerialized ? html`<p>${counted(spills.rematerialized, "value is", "values are")} computed again in place of a reload.</p>` : nothing}
      </div>`;
  }

  #inserted({ inserted, dpp }: FunctionReport): TemplateResult {
    const refusedFirst = dpp.toSorted((a, b) => Number(a.fused) - Number(b.fused));
    return html`
      ${
        dpp.length
          ? html`<table>
              <tr><th>IR</th><th>DPP move</th><th>Outcome</th></tr>
              ${this.#some(
                refusedFirst,
                ({ line, instruction, fused, reason, culprit, remedy }) => html`<tr>
                <td>${line ? this.#link(`line ${line}`, { kind: "source", line }) : nothing}</td><td><code>${highlight(instruction)}</code></td>
                <td>${fused ? "fused" : html`<span class="warn">not fused:</span> ${reason}. ${this.#culprit(culprit)} To fuse it, ${remedy}.`}</td>
              </tr>`,
              )}
            </table>`
          : nothing
      }
      ${
        inserted.hazards.length
          ? html`<table>
              <tr><th>Assembly</th><th>Why the s_nop is there</th></tr>
              ${this.#some(
                inserted.hazards,
                ({ assemblyLine, reason }) => html`<tr class=${this.#lineClass(assemblyLine)}>
                <td>${this.#assemblyLink(assemblyLine)}</td><td>${reason}</td>
              </tr>`,
              )}
            </table>`
          : nothing
      }
      <div><p>The Assembly pane marks each copy, wait and nop with its cause.</p></div>`;
  }

  #culprit(culprit: FunctionReport["dpp"][number]["culprit"]): TemplateResult | typeof nothing {
    if (!culprit) return nothing;
    const { instruction, line } = culprit;
    const place = line ? html` on ${this.#link(`line ${line}`, { kind: "source", line })}` : nothing;
    return html`The user is <code>${highlight(instruction)}</code>${place}.`;
  }

  /** The first of a long list, and a button for more. */
  #some<T>(items: T[], show: (item: T) => TemplateResult): TemplateResult {
    const more = () => {
      this.rows += 5 * ROWS_AT_A_TIME;
    };
    const rest = items.length - this.rows;
    return html`${items.slice(0, this.rows).map(show)}${rest > 0 ? html`<button class="link" @click=${more}>${rest} more</button>` : nothing}`;
  }

  #lineClass(line: number): string {
    return this.playground.selection?.assemblyLines.includes(line) ? "lit" : "";
  }

  #assemblyLink(line: number): TemplateResult {
    return this.#link(`line ${line}`, { kind: "assembly", line });
  }

  #value(id: number, content: unknown): TemplateResult {
    const look = `mono t-value ${this.playground.localSelection?.values.includes(id) ? "lit" : ""}`;
    return this.#link(content, { kind: "value", function: this.playground.functionIndex, id }, look);
  }

  #link(content: unknown, target: Target, look = "link"): TemplateResult {
    const hover = () => this.playground.hover(target);
    return html`<button class=${look} @pointerenter=${hover} @focus=${hover} @blur=${() => this.playground.hover()}
      @click=${() => this.playground.pin(target, this)}>${content}</button>`;
  }
}
