/** What a first visit opens. The build reads this too, so it imports nothing. */
export const FIRST_EXAMPLE = "brighten.ll";
