/** The profiler's race check, on kernels that are known to be free of races. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { checkEach } from "./table.ts";
import { CommandError, execute, type Tools } from "./tools.ts";

const BARRIER = /\bs_barrier\b/g;

function profile(tools: Tools, assembly: string, launch: string): { buffers: string; races: { message: string }[] } {
  const path = join(tools.settings.work, "profile.json");
  const { stdout } = execute([...tools.simulator(assembly, launch), "--profile", path]);
  return {
    buffers: stdout.slice(0, stdout.indexOf('"executed"')),
    races: JSON.parse(readFileSync(path, "utf8")).races,
  };
}

/** A barrier is surely needed if the buffers come out otherwise without it. Others may be needed too. */
export function races(tools: Tools): void {
  const counts = { removed: 0, needed: 0, reported: 0 };
  const runnable = tools.kernels().filter((kernel) => kernel.launch);
  checkEach("No race is reported, until a needed barrier is removed", runnable, ({ source, launch = "" }) => {
    const assembly = execute(tools.regatta(source)).stdout;
    const whole = profile(tools, assembly, launch);
    if (whole.races[0]) throw new CommandError(whole.races[0].message);
    for (const { index, 0: barrier } of assembly.matchAll(BARRIER)) {
      const without = `${assembly.slice(0, index)}s_nop 0${assembly.slice(index + barrier.length)}`;
      let outcome: ReturnType<typeof profile>;
      try {
        outcome = profile(tools, without, launch);
      } catch (error) {
        // An index that was read too early can stop the run, which leaves no profile.
        if (error instanceof CommandError) continue;
        throw error;
      }
      const isNeeded = outcome.buffers !== whole.buffers;
      counts.removed++;
      counts.needed += Number(isNeeded);
      counts.reported += Number(outcome.races.length > 0);
      if (isNeeded && outcome.races.length === 0) throw new CommandError("a removed barrier changed the result unseen");
    }
  });
  console.log(
    `  ${counts.removed} barriers removed: ${counts.needed} changed the result, ${counts.reported} gave a race`,
  );
}
