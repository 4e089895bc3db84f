//! The events of the step before allocation that puts values in AGPRs.

use crate::ir::{InstId, Value};

events! {
    Begin "agprs.begin" Summary { pressure: usize, vgprs: usize, agprs: usize }
        "the vector pressure peaks at {pressure}, and there are {vgprs} VGPRs; {agprs} AGPRs may take the rest";
    Choose "agprs.choose" Summary { values: Vec<Value>, copies: usize }
        "keeping {values} in AGPRs{copies?, for {copies} copies to or from VGPRs|, which takes no copy}";
    Refuse "agprs.refuse" Summary { why: &'static str } "the values that ask for AGPRs get VGPRs, since {why}";
    Cross "agprs.cross" Step { inst: Option<InstId>, value: Value, to_agpr: bool }
        "copying {value} {to_agpr?from a VGPR to an AGPR|from an AGPR to a VGPR}";
}
