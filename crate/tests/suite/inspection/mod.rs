//! What Regatta says of a build, from its machine code alone. `llc::builds` holds the same to LLVM's own figures.

mod command;
mod compare;
mod findings;
mod spills;
mod values;

pub use findings::assert_removals_are_found;
use regatta::report::{BuildOptions, Explanation, FunctionReport};

use crate::support::describe;

/// A kernel whose label is on the line of the body's first, so that lines count as they do in the body.
fn kernel(body: &str) -> String {
    format!(
        "k: {body}\ns_endpgm\n.rodata\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr 32\n.amdhsa_next_free_sgpr 40\n\
         .amdhsa_accum_offset 16\n.amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_private_segment_fixed_size 64\n\
         .end_amdhsa_kernel\n"
    )
}

#[track_caller]
pub fn inspected(text: &str) -> Explanation {
    Explanation::of_build(text, &BuildOptions::default())
        .unwrap_or_else(|faults| panic!("{}", describe(text, &faults[0])))
}

#[track_caller]
fn report(body: &str) -> FunctionReport {
    inspected(&kernel(body)).report().functions.remove(0)
}
