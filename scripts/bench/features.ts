/** What each feature costs through the command line and through Node, on the smallest and the largest kernel. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { withoutStartUp } from "./cost.ts";
import { tabulate } from "./table.ts";
import type { Command, Tools } from "./tools.ts";
import { importPackage, leastInRounds } from "./wasm.ts";

export async function features(tools: Tools): Promise<void> {
  const { compile, run } = await importPackage();
  const runnable = tools.kernels().flatMap(({ launch, ...kernel }) => (launch ? [{ ...kernel, launch }] : []));
  runnable.sort((a, b) => a.source.length - b.source.length);
  const output = (name: string) => join(tools.settings.work, name);

  for (const { name, source, launch } of new Set([...runnable.slice(0, 1), ...runnable.slice(-1)])) {
    const launchText = readFileSync(launch, "utf8");
    const allocators = (["ssa", "color", "fast"] as const).map((allocator) => ({
      name: allocator,
      flags: ["--allocator", allocator],
      inNode: () => compile(source, { allocator }),
    }));
    const all = [
      ...allocators,
      {
        name: "report",
        flags: ["--report", output("report.json")],
        inNode: async () => (await compile(source)).report,
      },
      {
        name: "trace of steps",
        flags: ["--trace", output("trace.jsonl"), "--trace-level", "step"],
        inNode: async () => (await compile(source)).trace,
      },
      { name: "run", flags: [], inNode: () => run(source, launchText) },
    ];
    const node = await leastInRounds(all, (feature) => feature.inNode());
    tabulate(`Milliseconds for ${name}: Node, warm / the command, less start-up`, all, (feature) => {
      const command = (text: string): Command =>
        feature.name === "run" && text === source
          ? tools.simulator(text, launch)
          : [tools.settings.regatta, "compile", tools.save("feature.ll", text), ...feature.flags];
      return { ms: [node.get(feature.name) ?? Number.NaN, withoutStartUp(command)(source)] };
    });
  }
}
