import examples, { type Example } from "virtual:examples";
import { css, html, nothing, type TemplateResult } from "lit";
import { property } from "lit/decorators.js";
import { DEFAULT_GPU } from "../../api/options.ts";
import type { Playground } from "../model/playground.ts";
import { counted, iconButton } from "../ui/controls.ts";
import { prose } from "../ui/syntax.ts";
import { element, Query } from "../ui/view.ts";
import { Dialog } from "./dialog.ts";
import type { Draft } from "./drafts.ts";
import type { Workspace } from "./workspace.ts";

/** A Regatta IR example's name starts with the pass that it shows. */
const PASS_SHELVES: Record<string, string> = {
  structurize: "Structurizing control flow",
  dpp: "Folding lane shuffles: dpp",
  ssa: "The default allocator: ssa",
  color: "Graph colouring: color",
  fast: "One pass, one block at a time: fast",
  antidep: "Breaking anti-dependences: antidep",
};
const SOURCES = "Kernels, in HIP and OpenCL";
const KERNELS = "Kernels, as LLVM IR";
const BUILDS = "Builds, as assembly";
const OTHERS = "More Regatta IR";

const recipesFor = (gpu: string) => [
  ["HIP", `hipcc --offload-arch=${gpu} --offload-device-only -O3 -S -emit-llvm kernel.hip -o kernel.ll`],
  ["OpenCL", `clang -target amdgcn-amd-amdhsa -mcpu=${gpu} -nogpulib -O3 -S -emit-llvm kernel.cl -o kernel.ll`],
  ["Triton", 'open("kernel.ll", "w").write(kernel[grid](*args).asm["llir"])'],
];

function shelfOf({ name, ir, hasSource }: Example): string | undefined {
  if (hasSource) return undefined;
  if (ir) return SOURCES;
  if (name.endsWith(".s")) return BUILDS;
  return name.endsWith(".ll") ? KERNELS : (PASS_SHELVES[name.split(/[-.]/)[0] ?? ""] ?? OTHERS);
}

/** Of the first kernel, or else of the first function. */
const nameOf = ({ document: { source } }: Draft) =>
  (/^(?:define[^@\n]*amdgpu_kernel[^@\n]*@|kernel (?!void |__attribute))"?([^\s("]+)/m.exec(source) ??
    /\b(?:__global__|(?:__)?kernel )[^;{]*?\bvoid\s+(?:__launch_bounds__\(.*?\)\s*)?(\w+)/.exec(source) ??
    /^[ \t]*\.amdhsa_kernel[ \t]+"?([^\s"]+)/m.exec(source) ??
    /^(?:define[^@\n]*@|function )"?([^\s("]+)/m.exec(source))?.[1] ?? "Untitled";

@element("rg-gallery")
export class Gallery extends Dialog {
  static override styles = [
    Dialog.styles,
    css`
      dialog { --width: 1020px; }
      h3 { margin: 16px 0 6px; color: var(--rg-muted); font-size: 11px; letter-spacing: 0.04em; text-transform: uppercase; }
      h3:first-child { margin-top: 0; }
      ul { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(280px, 100%), 1fr)); gap: 6px; }
      li { display: flex; align-items: center; }
      .entry { display: flex; flex: 1; flex-direction: column; min-width: 0; height: 100%; padding: 6px 10px; border-color: var(--rg-line); text-align: left; white-space: normal; overflow-wrap: anywhere; }
      .entry span { color: var(--rg-muted); font-size: 12px; }
      .entry span::first-letter { text-transform: uppercase; }
      dl { display: grid; grid-template-columns: auto 1fr; align-items: baseline; gap: 4px 12px; margin: 0 0 6px; }
      dd { margin: 0; padding: 2px 8px; border-radius: 5px; background: var(--rg-raised); overflow-wrap: anywhere; user-select: all; }
    `,
  ];

  @property({ attribute: false }) workspace!: Workspace;
  @property({ attribute: false }) playground!: Playground;

  protected readonly heading = "Examples";

  #titles = new Query<Map<string, string>>(this);

  protected renderBody(): TemplateResult {
    const shelves = [SOURCES, KERNELS, BUILDS, ...Object.values(PASS_SHELVES), OTHERS];
    const drafts = this.workspace.drafts.list();
    const titles = this.#demangled(drafts.map(nameOf).filter((name) => name.startsWith("_Z")));
    const example = (each: Example) =>
      html`<li>${this.#entry(each.title, each.sentence, () => this.workspace.openExample(each))}</li>`;
    return html`
      ${this.#shelf(
        "Your drafts",
        drafts.map((draft) => this.#draft(draft, titles?.get(nameOf(draft)) ?? nameOf(draft))),
      )}
      ${shelves.map((shelf) => this.#shelf(shelf, examples.filter((each) => shelfOf(each) === shelf).map(example)))}
      <h3>IR from your own compiler</h3>
      <dl>${recipesFor(this.playground.report?.target ?? DEFAULT_GPU).map(([name, command]) => html`<dt>${name}</dt><dd class="mono">${command}</dd>`)}</dl>
      <p class="muted">Paste the result, or drop the file on the page. With clang, <code>-fno-discard-value-names</code> keeps your names.</p>
      <h3>The build that you ship</h3>
      <p class="muted">Paste assembly, an <code>llvm-objdump</code> listing or a loop alone, or drop a code object, a program or a library. Drop two files to compare them.</p>
    `;
  }

  #shelf(title: string, entries: TemplateResult[]): unknown {
    return entries.length ? html`<h3>${title}</h3><ul>${entries}</ul>` : nothing;
  }

  #demangled(names: string[]): Map<string, string> | undefined {
    if (names.length === 0) return undefined;
    return this.#titles.ask(names, async () => {
      const titles = await this.playground.ask("titles", names);
      return new Map(names.map((name, at) => [name, titles[at] ?? name]));
    });
  }

  #draft(draft: Draft, title: string): TemplateResult {
    const when = new Date(draft.savedAt).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    const remove = () => {
      if (!confirm(`Delete the draft “${title}” for good?`)) return;
      this.workspace.removeDraft(draft);
      this.requestUpdate();
    };
    const lines = counted(draft.document.source.split("\n").length, "line");
    const state = this.workspace.drafts.isUnsaved(draft) ? ", not saved" : "";
    return html`<li>
      ${this.#entry(title, `${lines}, ${when}${state}`, () => this.workspace.openDraft(draft))}
      ${iconButton("close", `Delete the draft of ${when}`, remove)}
    </li>`;
  }

  #entry(title: string, sentence: string, open: () => void): TemplateResult {
    const choose = () => {
      this.close();
      open();
    };
    return html`<button class="entry" @click=${choose}><b>${title}</b> <span>${prose(sentence)}</span></button>`;
  }
}
