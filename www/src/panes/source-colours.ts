/** Colours for HIP, CUDA and OpenCL. */
import { Decoration, type DecorationSet, type EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";

const KINDS = {
  comment: /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/,
  string: /"(?:[^"\\\n]|\\.)*"?|(?<!\w)'(?:[^'\\\n]|\\.)+'|(?<=#\s*include\s*)<.*?>/,
  keyword:
    /#\s*\w+|\b(?:__(?:global|device|host|shared|constant|restrict|forceinline|launch_bounds|attribute)__|(?:__)?(?:kernel|global|local|constant|private)|(?:u?(?:char|short|int|long)|half|float|double)\d*|u?int\d+_t|size_t|auto|bool|break|case|class|const|constexpr|continue|default|delete|do|else|enum|extern|false|for|goto|if|inline|namespace|new|nullptr|operator|public|restrict|return|signed|sizeof|static|\w+_cast|struct|switch|template|this|true|typedef|typename|union|unsigned|using|void|volatile|while)\b/,
  register: /\b(?:threadIdx|blockIdx|blockDim|gridDim|warpSize|get_(?:global|local|group|num)_\w+|barrier|__\w+)\b/,
  number: /(?<![\w.])\.?\d(?:[eEpP][+-]|[\w.'])*/,
};

const TOKEN = new RegExp(
  Object.values(KINDS)
    .map(({ source }) => `(${source})`)
    .join("|"),
  "g",
);
const marks = Object.keys(KINDS).map((name) => Decoration.mark({ class: `t-${name}` }));

/** A comment may have begun above the lines in sight, so the text is read from this far before them. */
const LOOK_BACK = 20_000;

function colours({ state: { doc }, viewport }: EditorView): DecorationSet {
  const start = doc.lineAt(Math.max(0, viewport.from - LOOK_BACK)).from;
  const ranges = [...doc.sliceString(start, viewport.to).matchAll(TOKEN)].flatMap(({ index, 0: token, ...groups }) => {
    const [from, to] = [start + index, start + index + token.length];
    const mark = marks.find((_, kind) => groups[kind + 1] !== undefined);
    return mark && to > viewport.from ? [mark.range(from, to)] : [];
  });
  return Decoration.set(ranges);
}

export const sourceColours = ViewPlugin.define(
  (view) => ({
    marks: colours(view),
    update(update: ViewUpdate) {
      if (update.docChanged || update.viewportChanged) this.marks = colours(update.view);
    },
  }),
  { decorations: (plugin) => plugin.marks },
);
