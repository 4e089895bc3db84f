import { css, html, nothing, type TemplateResult } from "lit";
import { query } from "lit/decorators.js";
import type { Options } from "../compiler/types.ts";
import { hasFiles } from "../model/files.ts";
import { FrontEnd } from "../model/front-end.ts";
import { Playground } from "../model/playground.ts";
import { orElse } from "../model/storage.ts";
import { counted, iconButton } from "../ui/controls.ts";
import { kernelField } from "../ui/option-fields.ts";
import { base, tokens } from "../ui/styles.ts";
import { prose } from "../ui/syntax.ts";
import { element, View } from "../ui/view.ts";
import { clang, client } from "./client.ts";
import type { Embed } from "./embed.ts";
import type { Gallery } from "./gallery.ts";
import type { Kernels } from "./kernels.ts";
import { prebuilt } from "./prebuilt.ts";
import type { Share } from "./share.ts";
import { Workspace } from "./workspace.ts";
import "../ui/settings.ts";
import "../ui/status.ts";
import "../ui/summary.ts";
import "./gallery.ts";
import "./kernels.ts";
import "./layout.ts";
import "./library.ts";
import "./share.ts";

const THEME_KEY = "regatta.theme";
/** The copy in the npm package comes without it. */
const HAS_MANUAL = import.meta.env.MODE !== "package";
/** No browser's local storage takes more. */
const STORAGE_CHARACTERS = 5 << 20;
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

@element("rg-app")
export class App extends View {
  static override styles = [
    tokens,
    base,
    css`
      :host { display: flex; flex-direction: column; height: 100dvh; min-height: 620px; background: var(--rg-page); }
      header { display: flex; flex-wrap: wrap; align-items: center; gap: 6px 20px; padding: 7px 12px; border-bottom: 1px solid var(--rg-line); }
      h1 { display: flex; align-items: center; gap: 7px; font-size: 16px; font-weight: 650; letter-spacing: -0.01em; }
      rg-settings { flex: 1; }
      nav { display: flex; flex-wrap: wrap; justify-content: end; align-items: center; gap: 5px; margin-left: auto; }
      nav a { padding: 4px 6px; color: var(--rg-text); text-decoration: none; }
      nav a:hover { text-decoration: underline; }
      .kernel { display: inline-flex; gap: 2px; max-width: 100%; }
      select { min-width: 0; max-width: min(300px, 100vw - 60px); }
      main { display: flex; flex: 1; flex-direction: column; min-height: 0; }
      rg-summary { border-bottom: 1px solid var(--rg-line); }
      rg-layout { flex: 1; }
      footer { display: flex; border-top: 1px solid var(--rg-line); background: var(--rg-surface); }
      rg-status { flex: 1; min-width: 0; }
      .caveat { align-self: center; width: 330px; padding: 0 12px; color: var(--rg-muted); font-size: 11px; text-align: right; }
      .notice { display: flex; align-items: center; justify-content: space-between; padding: 4px 12px; background: var(--rg-warn-fill); }
      :host([dropping]) main { outline: 3px dashed var(--rg-accent); outline-offset: -3px; opacity: 0.6; }
      @media (width < 1180px) {
        rg-settings { flex: none; order: 1; width: 100%; }
      }
      /* A short window scrolls, so that every pane keeps room for its content. */
      @media (height < 620px) {
        footer { position: sticky; bottom: 0; z-index: 2; }
      }
      @media (width < 860px), (height < 480px) {
        :host { height: auto; }
        header { column-gap: 4px; font-size: 12px; }
        h1 { gap: 0; font-size: 0; }
        nav { flex: 1; gap: 3px; }
        nav button:not(.icon) { padding-inline: 5px; }
        footer { display: contents; }
        rg-status { position: sticky; bottom: 0; z-index: 2; flex: none; border-top: 1px solid var(--rg-line); }
        .caveat { width: auto; padding-block: 6px; text-align: left; }
      }
    `,
  ];

  override playground = new Playground(client, new FrontEnd(clang, prebuilt)).withLibraries();

  @query("rg-gallery") private gallery!: Gallery;
  @query("rg-kernels") private kernels!: Kernels;
  @query("rg-share") private share!: Share;
  @query("rg-embed") private embed!: Embed;
  @query("input[type=file]") private filePicker!: HTMLInputElement;

  #workspace = new Workspace(this.playground);

  protected override firstUpdated(): void {
    const follow = () => this.#setTheme(orElse(null, () => localStorage.getItem(THEME_KEY)));
    follow();
    prefersDark.addEventListener("change", follow);
    this.#acceptDrops();
    this.#workspace.addEventListener("change", () => this.requestUpdate());
    this.#workspace.start();
  }

  protected override render(): TemplateResult {
    const { playground } = this;
    const { library } = this.#workspace;
    const functions = playground.functions;
    return html`
      <header>
        <h1><img src="./icon.svg" alt="" width="22" height="22" />Regatta</h1>
        <rg-settings .gpu=${playground.isStale ? undefined : playground.report?.target} .isForBuild=${playground.isBuild} .options=${playground.document.options} @options=${({ detail }: CustomEvent<Options>) => playground.edit({ options: detail })}>
          ${functions.length > 1 ? html`<span class="kernel">${kernelField(playground)}${iconButton("table", "List the kernels", () => this.kernels.show())}</span>` : nothing}
        </rg-settings>
        <nav aria-label="Playground">
          <button @click=${() => this.gallery.show()}>Examples</button>
          <button @click=${() => this.filePicker.click()}>Open</button>
          <button @click=${async () => this.share.offer(await this.#workspace.link())}>Share</button>
          <button @click=${() => this.#offerEmbedding()}>Embed</button>
          ${HAS_MANUAL ? html`<a href="./manual/">Manual</a>` : nothing}
          ${iconButton("theme", playground.isDark ? "Use the light theme" : "Use the dark theme", () => this.#flipTheme())}
          <input type="file" multiple hidden @change=${this.#picked} />
        </nav>
      </header>
      <main>
        <div role="alert">${this.#renderUnsaved()}${this.#renderNotice()}</div>
        ${library ? html`<rg-library .workspace=${this.#workspace} .library=${library}></rg-library>` : nothing}
        <rg-summary .playground=${playground}></rg-summary>
        <rg-layout .playground=${playground}></rg-layout>
      </main>
      <footer>
        <rg-status .playground=${playground}></rg-status>
        <p class="caveat">${playground.report?.caveat}</p>
      </footer>
      <rg-gallery .workspace=${this.#workspace} .playground=${playground}></rg-gallery>
      <rg-kernels .playground=${playground} .surveyed=${playground.library?.surveyed}></rg-kernels>
      <rg-share></rg-share>
      <rg-embed></rg-embed>
    `;
  }

  /** This cannot be dismissed: it ends when the texts are saved. */
  #renderUnsaved(): unknown {
    const { unsaved } = this.#workspace.drafts;
    const { length } = unsaved;
    if (length === 0) return nothing;
    if (unsaved.every(({ document }) => document.source.length > STORAGE_CHARACTERS)) {
      return html`<p class="notice">The browser's storage is too small for ${counted(length, "text")} of yours, which will not
        outlast this tab. Keep any edits in a file.</p>`;
    }
    return html`<p class="notice">This browser's storage is full or blocked, so ${counted(length, "text")} of yours will not
      outlast this tab. Delete some drafts under Examples to make room, or keep a link from Share.</p>`;
  }

  #renderNotice(): unknown {
    const { notice } = this.#workspace;
    return notice
      ? html`<p class="notice"><span>${prose(notice)}</span>${iconButton("close", "Dismiss", () => this.#workspace.tell())}</p>`
      : nothing;
  }

  async #offerEmbedding(): Promise<void> {
    if (await import("./embed.ts").catch(() => undefined)) this.embed.offer(this.playground.document);
    else this.#workspace.tell("The Embed dialog could not be downloaded. Reload the page to try again.");
  }

  /** Without a choice of the user's, the system decides. */
  #setTheme(chosen: string | null): void {
    const isDark = chosen ? chosen === "dark" : prefersDark.matches;
    document.documentElement.style.colorScheme = isDark ? "dark" : "light";
    this.playground.setDark(isDark);
  }

  #flipTheme(): void {
    const theme = this.playground.isDark ? "light" : "dark";
    const isSystem = (theme === "dark") === prefersDark.matches;
    orElse(undefined, () => (isSystem ? localStorage.removeItem(THEME_KEY) : localStorage.setItem(THEME_KEY, theme)));
    this.#setTheme(theme);
  }

  async #picked(): Promise<void> {
    await this.#workspace.openFiles([...(this.filePicker.files ?? [])]);
    this.filePicker.value = "";
  }

  #acceptDrops(): void {
    this.addEventListener("dragover", (event) => {
      if (this.toggleAttribute("dropping", hasFiles(event))) event.preventDefault();
    });
    this.addEventListener("dragleave", () => this.removeAttribute("dropping"));
    // Compare keeps to itself what is dropped on it.
    this.addEventListener("drop", () => this.removeAttribute("dropping"), { capture: true });
    this.addEventListener("drop", async (event) => {
      if (!hasFiles(event)) return;
      event.preventDefault();
      for (const dialog of [this.gallery, this.kernels, this.share, this.embed]) dialog.close?.();
      await this.#workspace.openFiles([...(event.dataTransfer?.files ?? [])]);
    });
  }
}
