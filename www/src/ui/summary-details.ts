import { css, html, nothing, type TemplateResult } from "lit";
import { property, state } from "lit/decorators.js";
import type { FileReport, FunctionReport, LiveValue, Peak, Stall } from "../compiler/types.ts";
import type { Topic } from "../model/document.ts";
import { counted, placeName } from "./controls.ts";
import { assemblyLink, link, litIf } from "./links.ts";
import { base } from "./styles.ts";
import { highlight, prose } from "./syntax.ts";
import { element, View } from "./view.ts";

const ROWS_AT_A_TIME = 200;
const PARTNERS_SHOWN = 4;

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
      summary { min-height: 24px; cursor: pointer; }
      .chips { display: flex; flex-wrap: wrap; gap: 3px; }
      button.mono { min-height: 24px; padding: 0 6px; border-color: var(--rg-line); }
      .lit, button.lit { background: var(--rg-lit); }
    `,
  ];

  @property() topic: Topic = "registers";
  @state() private rows = ROWS_AT_A_TIME;

  protected override render(): unknown {
    const report = this.playground.function;
    const parts = {
      registers: this.#registers,
      occupancy: this.#occupancy,
      pressure: this.playground.isBuild ? this.#peakOfBuild : this.#pressure,
      spills: this.#spills,
      inserted: this.#inserted,
      findings: this.#findings,
    };
    return html`<div class="drawer" role="group" aria-label="Details" tabindex="0" @pointerleave=${() => this.playground.hover()}>
      ${report ? parts[this.topic].call(this, report) : nothing}
    </div>`;
  }

  #registers({ vgprs, sgprs, agprs, externalCalls: calls, notes }: FunctionReport): TemplateResult {
    const { isBuild } = this.playground;
    const headings = isBuild
      ? ["Used", "Peak", "Used beyond the peak", "Budget"]
      : ["Used", "Peak before allocation", "Final peak", "Lost to alignment", "Budget"];
    const row = (name: string, file: FileReport) => html`<tr>
      <th scope="row">${name}</th><td class="figure">${file.used}</td>${isBuild ? nothing : html`<td class="figure">${file.peak.registers}</td>`}
      <td class="figure">${file.finalPeak}</td>
      <td class="figure">${file.lostToAlignment}</td><td class="figure">${file.budget}</td><td>${file.budgetSetBy}</td>
    </tr>`;
    return html`
      <table>
        <tr><td></td>${headings.map((name) => html`<th class="figure">${name}</th>`)}<th>Set by</th></tr>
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
          occupancy.next?.vgprsToFree &&
          !registersReservedFor &&
          !this.playground.isBuild &&
          !this.playground.isReadonly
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
        ${peak.line ? html`at ${link(this, `line ${peak.line}`, { kind: "source", line: peak.line })} ${placeName(peak.source)}` : nothing}
        in <code>${peak.block}</code>${peak.loopDepth ? `, at loop depth ${peak.loopDepth}` : ""}, before allocation.
        ${lostToAlignment ? `Alignment costs ${lostToAlignment} more.` : ""}
      </p>
      ${peak.groups.length ? this.#some(peak.groups, (group) => this.#group(name, group, peak)) : this.#chips(peak.values)}
    </div>`;
    return html`${side("VGPR", vgprs)}${side("SGPR", sgprs)}`;
  }

  /** The values that hold one variable of the source, or come from one of its lines. */
  #group(file: string, { registers, description, source, values }: Peak["groups"][number], peak: Peak): TemplateResult {
    return html`<details>
      <summary><b>${counted(registers, file)}</b> ${registers === 1 ? "holds" : "hold"} ${prose(description)}
        <span class="muted">${description.includes(placeName(source)) ? "" : placeName(source)}</span></summary>
      ${this.#chips(peak.values.filter(({ id }) => values.includes(id)))}
    </details>`;
  }

  #chips(values: LiveValue[]): TemplateResult {
    return html`<div class="chips">${this.#some(values, ({ id, name, registers, variable }) =>
      this.#value(
        id,
        html`${name}${variable ? ` (${variable})` : ""}${registers > 1 ? html`<span class="muted"> ×${registers}</span>` : nothing}`,
      ),
    )}</div>`;
  }

  /** What fills each file at its peak. Registers that lie idle there are the first to look at, so they come first. */
  #peakOfBuild({ vgprs, sgprs }: FunctionReport): TemplateResult {
    const side = (name: string, { peak }: FileReport) => {
      const kinds = peak.kinds.map(
        ({ kind, registers, idleRegisters }) =>
          `${registers} ${kind}${idleRegisters ? ` (${idleRegisters} idle)` : ""}`,
      );
      const idlestFirst = peak.values.toSorted((a, b) => (b.idle ?? 0) - (a.idle ?? 0));
      return html`<div role="group" aria-label="${name}s at the peak">
        <p>
          <b>${counted(peak.registers, name)}</b> live at once
          ${peak.assemblyLine ? html`at ${assemblyLink(this, peak.assemblyLine, peak.source)}` : nothing}${peak.loopDepth ? `, at loop depth ${peak.loopDepth}` : ""}${kinds.length ? `: ${kinds.join(", ")}` : ""}.
          ${peak.spilled ? `Another ${peak.spilled} lie spilled there.` : ""}
        </p>
        <table ?hidden=${peak.values.length === 0}>
          <tr><th>Value</th><th>Kind</th><th>Idle for</th><th>Next use</th></tr>
          ${this.#some(
            idlestFirst,
            ({ id, name, source, kind, idle, nextUse, isIdleInLoop }) => html`<tr>
              <td>${this.#value(id, name)} <span class="muted">${placeName(source)}</span></td><td>${kind}</td>
              <td>${counted(idle ?? 0, "instruction")}${isIdleInLoop ? html` <span class="tag warn">unused in this loop</span>` : nothing}</td>
              <td>${nextUse ? assemblyLink(this, nextUse) : nothing}</td>
            </tr>`,
          )}
        </table>
      </div>`;
    };
    return html`${side("VGPR", vgprs)}${side("SGPR", sgprs)}`;
  }

  #spills({ spills, spillsWithCallees: all, stackObjectBytes }: FunctionReport): TemplateResult {
    const deepestFirst = spills.list.toSorted((a, b) => b.loopDepth - a.loopDepth);
    return html`
      ${
        spills.list.length
          ? html`<table>
              <tr><th>Assembly</th><th>What</th><th>Value</th><th>Place</th><th class="figure">Loop depth</th><th>Paired with</th><th>Reason</th></tr>
              ${this.#some(
                deepestFirst,
                (spill) => html`<tr class=${litIf(this, spill.assemblyLine)}>
                <td>${assemblyLink(this, spill.assemblyLine, spill.source)}</td><td>${spill.kind}${spill.isGuess ? html` <span class="tag">a guess</span>` : nothing}</td><td><code class="t-value">${spill.variable ?? spill.value}</code> <span class="muted">${placeName(spill.valueSource)}</span></td>
                <td>${spill.place}</td><td class="figure ${spill.loopDepth ? "warn" : ""}">${spill.loopDepth}</td>
                <td>${this.#partners(spill.pairedWith)}</td><td class="reason">${spill.reason}</td>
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

  #partners(lines: number[]): TemplateResult {
    const shown = lines.slice(0, PARTNERS_SHOWN).map((line) => link(this, line, { kind: "assembly", line }));
    return html`${shown}${lines.length > shown.length ? ` and ${lines.length - shown.length} more` : ""}`;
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
                <td>${line ? link(this, `line ${line}`, { kind: "source", line }) : nothing}</td><td><code>${highlight(instruction)}</code></td>
                <td>${fused ? "fused" : html`<span class="warn">not fused:</span> ${reason}. ${this.#culprit(culprit)} To fuse it, ${remedy}.`}</td>
              </tr>`,
              )}
            </table>`
          : nothing
      }
      ${this.#stalls("s_nop", inserted.hazards)}${this.#stalls("wait", inserted.stalls)}
      <div><p>The Assembly pane marks each ${this.playground.isBuild ? "" : "copy, "}wait and nop with its cause.</p></div>`;
  }

  #stalls(name: string, stalls: Stall[]): unknown {
    if (stalls.length === 0) return nothing;
    return html`<table>
      <tr><th>Assembly</th><th>Why the ${name} is there</th></tr>
      ${this.#some(
        stalls,
        ({ assemblyLine, source, reason }) => html`<tr class=${litIf(this, assemblyLine)}>
          <td>${assemblyLink(this, assemblyLine, source)}</td><td>${prose(reason)}</td>
        </tr>`,
      )}
    </table>`;
  }

  #findings({ findings }: FunctionReport): TemplateResult {
    if (findings.length === 0) {
      return html`<p>On no path through this function is a wait or a wait state missing, and it uses no register past its descriptor's count.</p>`;
    }
    return html`<table>
      <tr><th>Assembly</th><th>Finding</th></tr>
      ${this.#some(
        findings,
        ({ assemblyLine, source, message, remedy }) => html`<tr class=${litIf(this, assemblyLine)}>
          <td>${assemblyLink(this, assemblyLine, source)}</td><td>${prose(message)}; <span class="muted">${prose(remedy)}</span></td>
        </tr>`,
      )}
    </table>`;
  }

  #culprit(culprit: FunctionReport["dpp"][number]["culprit"]): TemplateResult | typeof nothing {
    if (!culprit) return nothing;
    const { instruction, line } = culprit;
    const place = line ? html` on ${link(this, `line ${line}`, { kind: "source", line })}` : nothing;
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

  #value(id: number, content: unknown): TemplateResult {
    const look = `mono t-value ${this.playground.localSelection?.values.includes(id) ? "lit" : ""}`;
    return link(this, content, { kind: "value", function: this.playground.functionIndex, id }, look);
  }
}
