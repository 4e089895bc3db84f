/** The data that the compiler hands over. The declarations are generated from the Rust types. */
export type * from "../../generated/regatta.js";
