/** The look of a heat column, and the choice of its measure. */
import { css, type TemplateResult } from "lit";
import type { Profile } from "../compiler/types.ts";
import { MEASURES, type Measure, measureFor } from "../model/heat.ts";
import type { Playground } from "../model/playground.ts";
import { choice } from "./controls.ts";

export const heatStyles = css`
  .heat {
    min-width: 40px;
    padding-right: 3px;
    background: color-mix(in srgb, light-dark(#f08a3c, #a8480f) calc(var(--share, 0) * 75%), transparent);
    color: var(--rg-text);
    font-size: 10px;
    text-align: right;
    user-select: none;
  }
`;

export function heatChoice(playground: Playground, profile: Profile): TemplateResult {
  const entries = Object.entries(MEASURES).map(([name, { caption }]) => [name as Measure, caption] as const);
  return choice("Heat column", entries, measureFor(profile, playground.view.heat), (heat) =>
    playground.setView({ heat }),
  );
}
