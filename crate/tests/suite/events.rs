//! The trace: every kind of event can be seen in some file, reads as a sentence, and costs the code nothing.

use std::collections::BTreeSet;

use regatta::ir::text::Namer;
use regatta::trace::dpp::Refusal;
use regatta::trace::{Field, Level, kinds};
use regatta::{Options, compile};

use crate::gallery::{example, samples};
use crate::support::{ALLOCATORS, assembly};

/// A pair, two neighbours that are not one, and the shuffles that only RDNA has its own reasons to refuse.
const RDNA_EVENTS: &str = "target gfx1100
    kernel k(%out: u32*)
      %a = v_mov_b32_dpp %tid row_shr:1 bound_ctrl:1
      %b = v_pk_add_u16 %a, %tid op_sel:[1,0]
      %c = v_mov_b32_dpp %b row_shr:1 row_mask:0x1
      %less = v_cmp_lt_u32 %c, %b
      %d = v_cndmask_b32 %a, %b, %less
      %e = v_add_f32 %d, %b
      %f = v_mul_f32 %e, %d
      %g = v_add_f32 1.0, %e
      global_store_dwordx2 %tid, {%f, %g}, %out";

#[test]
fn the_samples_show_every_kind_of_event_and_every_dpp_refusal() {
    let mut unseen: BTreeSet<&str> = kinds().map(|kind| kind.name).collect();
    unseen.extend(Refusal::ALL.iter().map(|reason| reason.word()));
    let all = samples("examples").into_iter().chain(samples("crate/tests"));
    let all = all.map(|sample| (sample.source, sample.options)).chain([(RDNA_EVENTS.into(), Options::default())]);
    for (source, options) in all.filter(|(source, _)| source.lines().count() < 400) {
        let Ok(compilation) = compile(&source, &Options { trace: Level::Detail, ..options }) else {
            continue;
        };
        for event in &compilation.trace.events {
            unseen.remove(event.kind.name);
            if let ("dpp.failed", Some(Field::Word(reason))) = (event.kind.name, event.field("reason")) {
                unseen.remove(reason);
            }
        }
    }
    assert!(unseen.is_empty(), "no sample shows {unseen:?}");
}

#[test]
fn sentences_name_only_fields_that_their_events_have() {
    for kind in kinds() {
        for hole in kind.sentence.split('{').skip(1) {
            let name = hole.split(['}', '?']).next().unwrap();
            assert!(kind.fields.contains(&name), "{} has no field {name:?}", kind.name);
        }
    }
}

#[test]
fn events_read_as_sentences_and_as_json() {
    let sample = example("color-spill");
    let compilation = compile(&sample.source, &Options { trace: Level::Summary, ..sample.options }).unwrap();
    let names = Namer::new(&compilation.program.functions[0]);
    let event = compilation.trace.events.iter().find(|event| event.kind.name == "color.must-spill").unwrap();
    let (mut sentence, mut json) = (String::new(), String::new());
    event.write_sentence(&mut sentence, &names);
    event.write_json(&mut json, "a \"quoted\" name", &names);
    assert_eq!(sentence, "must spill: %cold (size 1) to slot #0");
    let expected = serde_json::json!({
        "kind": "color.must-spill", "function": "a \"quoted\" name", "value": "%cold", "size": 1, "slot": 0, "sentence": sentence,
    });
    assert_eq!(serde_json::from_str::<serde_json::Value>(&json).unwrap(), expected);
}

#[test]
fn tracing_never_changes_the_assembly() {
    for sample in samples("examples").into_iter().filter(|sample| sample.source.lines().count() < 200) {
        for allocator in ALLOCATORS {
            let plain = sample.options_under(allocator);
            let traced = Options { trace: Level::Detail, ..plain.clone() };
            assert_eq!(assembly(&sample.source, &traced), assembly(&sample.source, &plain), "{}", sample.name);
        }
    }
}

#[test]
fn a_block_that_is_merged_away_keeps_its_name() {
    let source = "kernel k\ns_sleep 1\nbr second\nsecond:\ns_sleep 1";
    let compilation = compile(source, &Options { trace: Level::Step, ..Options::default() }).unwrap();
    let event = compilation.trace.events.iter().find(|event| event.kind.name == "structurize.fallthrough").unwrap();
    let mut sentence = String::new();
    event.write_sentence(&mut sentence, &Namer::new(&compilation.program.functions[0]));
    assert_eq!(sentence, "fallthrough: entry -> second");
}
