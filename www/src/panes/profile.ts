import { css, html, nothing, type TemplateResult } from "lit";
import { property } from "lit/decorators.js";
import type { LoopProfile, Loss, Position, Profile, RaceReport, Total } from "../compiler/types.ts";
import { counted, download, iconButton, placeName } from "../ui/controls.ts";
import { heatChoice } from "../ui/heat.ts";
import { link } from "../ui/links.ts";
import { base } from "../ui/styles.ts";
import { prose } from "../ui/syntax.ts";
import { element, View } from "../ui/view.ts";
import "./access.ts";

const RACES_SHOWN = 20;
const LOOPS_SHOWN = 12;

const figure = new Intl.NumberFormat("en");

const nameOf = ({ source, line, assemblyLine }: Position) =>
  placeName(source) || (line ? `IR line ${line}` : `assembly line ${assemblyLine}`);

/** Where the last run lost its time, and its races. */
@element("rg-profile")
export class ProfileCard extends View {
  static override styles = [
    base,
    css`
      :host { display: block; margin-top: 10px; overflow-wrap: anywhere; }
      section + section { margin-top: 10px; }
      h3 { font-size: 12px; }
      .head { display: flex; flex-wrap: wrap; align-items: center; gap: 4px 6px; }
      ol, ul { margin: 4px 0 0; padding-left: 20px; }
      ul { list-style: disc; }
      li + li { margin-top: 3px; }
      .advice::first-letter { text-transform: uppercase; }
      .races { padding: 6px 10px; border-radius: 6px; background: var(--rg-warn-fill); }
      .loops { overflow-x: auto; white-space: nowrap; }
      table { font-size: 12px; }
      th { white-space: nowrap; }
      rg-access { margin: 8px -10px 0; }
    `,
  ];

  @property({ attribute: false }) totals: Total[] = [];

  protected override render(): unknown {
    const { playground } = this;
    const { profile } = playground;
    if (!profile) return nothing;
    const save = () =>
      download(
        `${profile.kernel}.profile.json`,
        new Blob([`${JSON.stringify(profile, (_, value) => value ?? null)}\n`]),
      );
    const pictured = profile.losses.find(({ kind }) => kind === "bank-conflicts" || kind === "cache-lines");
    return html`<div role="group" aria-label="Profile" @pointerleave=${() => playground.hover()}>
      ${this.#renderRaces(profile.races)}
      <section>
        <div class="head">
          <h3>Largest losses</h3>
          <span class="spacer"></span>
          <label><span class="muted">Heat</span>${heatChoice(playground, profile)}</label>
          ${iconButton("download", "Save the profile as JSON", save)}
        </div>
        ${profile.losses.length ? html`<ol>${profile.losses.map((loss) => this.#renderLoss(loss))}</ol>` : html`<p class="muted">No line loses much.</p>`}
        <rg-access .playground=${playground} .fallback=${pictured?.assemblyLine}></rg-access>
      </section>
      <section>
        <table aria-label="Totals">${this.totals.map(({ label, text }) => html`<tr><th>${label}</th><td>${text}</td></tr>`)}
          ${profile.races.length ? nothing : html`<tr><th>races</th><td>none</td></tr>`}
        </table>
      </section>
      ${this.#renderLoops(profile)}
    </div>`;
  }

  #link(position: Position, caption = nameOf(position)): TemplateResult {
    return link(this, caption, { kind: "assembly", line: position.assemblyLine });
  }

  #renderLoss(loss: Loss): TemplateResult {
    return html`<li>${prose(loss.message)}. <span class="tag">${loss.isExact ? "counted" : "modelled"}</span> ${this.#link(loss, "Select")}
      ${loss.advice ? html`<p class="advice">${loss.advice}.</p>` : nothing}</li>`;
  }

  #renderRaces(races: RaceReport[]): unknown {
    if (races.length === 0) return nothing;
    const item = ({ message, positions: [first, second] }: RaceReport) =>
      html`<li><p class="advice">${prose(message)}.</p>${this.#link(first)} ${first.assemblyLine === second.assemblyLine ? nothing : this.#link(second)}</li>`;
    return html`<section class="races">
      <h3 class="warn">${counted(races.length, "race")}</h3>
      <ul>${races.slice(0, RACES_SHOWN).map(item)}</ul>
      ${races.length > RACES_SHOWN ? html`<p>The saved profile has the other ${races.length - RACES_SHOWN}.</p>` : nothing}
    </section>`;
  }

  #renderLoops({ loops }: Profile): unknown {
    if (loops.length === 0) return nothing;
    const cycles = (loop: LoopProfile) => loop.executed + loop.stallCycles;
    const row = (loop: LoopProfile) => {
      const figures = [loop.iterations, loop.executed, loop.bankConflicts, loop.cacheLines, loop.stallCycles];
      return html`<tr><td>${this.#link(loop)}</td>${figures.map((number) => html`<td class="figure">${figure.format(number)}</td>`)}</tr>`;
    };
    const headings = ["Iterations", "Instructions", "Conflicts", "Cache lines", "Stalls (modelled)"];
    const costliest = loops.toSorted((a, b) => cycles(b) - cycles(a)).slice(0, LOOPS_SHOWN);
    return html`<section class="loops"><table aria-label="Profile by loop">
      <tr><th>Loop</th>${headings.map((heading) => html`<th class="figure">${heading}</th>`)}</tr>
      ${costliest.map(row)}
    </table></section>`;
  }
}
