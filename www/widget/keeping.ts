/** A reader's text outlasts a turn of the page and a reload, in the tab's session storage. */
import { type PlaygroundDocument, readDocument, sameWriting } from "../src/model/document.ts";
import { orElse, tryToWrite } from "../src/model/storage.ts";

/** The keys whose text storage has refused. */
const refused = new Set<string>();

addEventListener("beforeunload", (event) => {
  if (refused.size > 0) event.preventDefault();
});

/** The reader's version of one example. */
export class Kept {
  #key: string;

  /** `place` tells apart the widgets of a page that have the same example. */
  constructor(original: PlaygroundDocument, place: number) {
    this.#key = `regatta.widget.v1 ${JSON.stringify([location.pathname, place, original])}`;
  }

  read(): PlaygroundDocument | undefined {
    return orElse(undefined, () => readDocument(JSON.parse(sessionStorage.getItem(this.#key) ?? "")));
  }

  write(document: PlaygroundDocument, original: PlaygroundDocument): void {
    refused.delete(this.#key);
    if (sameWriting(document, original)) tryToWrite(() => sessionStorage.removeItem(this.#key));
    else if (!tryToWrite(() => sessionStorage.setItem(this.#key, JSON.stringify(document)))) refused.add(this.#key);
  }
}
