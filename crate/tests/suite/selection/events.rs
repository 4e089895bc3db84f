//! What the trace says of selection must be the true reason, and must agree with the code.

use regatta::trace::select::{Divergence, VectorLoadReason};
use regatta::trace::{Event, Field, Level};
use regatta::{Compilation, Options};

use crate::support::compile;

const SOURCE: &str = include_str!("../../samples/select-decisions.ll");

fn traced(trace: Level) -> Compilation {
    compile(SOURCE, &Options { trace, ..Options::default() })
}

fn line_of(text: &str) -> Field {
    Field::Int(1 + SOURCE.lines().position(|line| line.contains(text)).unwrap() as i64)
}

fn find<'a>(compilation: &'a Compilation, kind: &str, value: &str) -> Option<&'a Event> {
    let value = Field::Text(value.into());
    compilation.trace.events.iter().find(|event| event.kind.name == kind && event.field("value") == Some(&value))
}

#[test]
fn each_reason_for_divergence_is_given_for_its_value() {
    use Divergence::*;
    let compilation = traced(Level::Summary);
    for &reason in Divergence::ALL {
        let (value, branch) = match reason {
            WorkitemId => ("%id", None),
            Argument => ("%argument", None),
            PrivateLoad => ("%private", None),
            FlatLoad => ("%anywhere", None),
            Atomic => ("%old", None),
            Call => ("%returned", None),
            InlineAssembly => ("%assembled", None),
            Intrinsic => ("%below", None),
            Join => ("%chosen", Some("br i1 %first")),
            LoopExit => ("%count", Some("br i1 %again")),
            Irreducible => ("%elapsed", Some("br i1 %odd")),
        };
        let event = find(&compilation, "select.divergent", value).unwrap_or_else(|| panic!("nothing about {value}"));
        assert_eq!(event.field("reason"), Some(&Field::Word(reason.word())), "{value}");
        assert_eq!(event.field("line"), Some(&line_of(value)), "{value}");
        assert_eq!(event.field("branch_line"), Some(&branch.map_or(Field::None, line_of)), "{value}");
    }
}

#[test]
fn operands_lead_back_to_the_reason_and_uniform_values_have_none() {
    let compilation = traced(Level::Step);
    for (value, operand) in [("%own", "%at"), ("%at", "%id"), ("%sum", "%argument")] {
        let event = find(&compilation, "select.divergent-operand", value).unwrap();
        assert_eq!(event.field("operand"), Some(&Field::Text(operand.into())));
    }
    for uniform in ["%shared", "%agreed", "%square", "%i", "%next", "%clock", "%late"] {
        for kind in ["select.divergent", "select.divergent-operand"] {
            assert!(find(&compilation, kind, uniform).is_none(), "{uniform}");
        }
    }
}

#[test]
fn each_reason_for_a_vector_load_is_given_and_agrees_with_the_code() {
    use VectorLoadReason::*;
    let compilation = traced(Level::Step);
    let is_scalar_load = |value: &str| {
        let start = SOURCE.find(&format!("{value} = load")).unwrap() as u32;
        let blocks = compilation.program.functions.iter().flat_map(|each| each.layout.iter().map(|&id| &each[id]));
        let mut own = blocks.flat_map(|block| &block.insts).filter(|inst| inst.span.start == start);
        own.find(|inst| inst.op.format().is_memory()).unwrap().op.format() == regatta::target::Format::Smem
    };
    for &reason in VectorLoadReason::ALL {
        let value = match reason {
            DivergentAddress => "%own",
            Space => "%anywhere",
            Ordered => "%clock",
            MayBeWritten => "%late",
            Size if compilation.program.target.has(regatta::target::Op::s_load_ubyte) => continue,
            Size => "%byte",
            Alignment => "%unaligned",
        };
        let event = find(&compilation, "select.vector-load", value).unwrap_or_else(|| panic!("nothing about {value}"));
        assert_eq!(event.field("reason"), Some(&Field::Word(reason.word())), "{value}");
        assert!(!is_scalar_load(value), "{value}");
    }
    assert!(find(&compilation, "select.scalar-load", "%early").is_some() && is_scalar_load("%early"));
}

#[test]
fn events_belong_to_their_function_and_come_before_its_other_passes() {
    let compilation = traced(Level::Summary);
    let events = &compilation.trace.events;
    assert!(events.is_sorted_by_key(|event| (event.function, event.kind.pass() != "select")));
    let waterfall = events.iter().find(|event| event.kind.name == "select.waterfall").unwrap();
    assert_eq!(compilation.program.functions[waterfall.function as usize].name, "loads");
    assert_eq!(waterfall.field("line"), Some(&line_of("call void %own")));
    assert!(traced(Level::Off).trace.events.is_empty());
}
