//! The tours that comments describe.

use regatta::Options;
use regatta::report::Explanation;
use regatta::trace::Level;

use crate::gallery::samples;

#[test]
fn each_classic_pass_has_a_tour_whose_steps_all_select_something() {
    let mut toured = Vec::new();
    for sample in samples("examples").into_iter().filter(|sample| sample.source.contains("; Tour")) {
        let explanation = Explanation::new(&sample.source, &Options { trace: Level::Step, ..sample.options }).unwrap();
        let steps = explanation.tour(&sample.source);
        assert_eq!(steps.len(), sample.source.matches("; Tour").count(), "{}", sample.name);
        for step in steps {
            assert!(step.line.is_some() || step.value.is_some() || step.event.is_some(), "{}: {step:?}", sample.name);
        }
        toured.push(sample.name.split('-').next().unwrap().to_owned());
    }
    assert_eq!(toured, ["antidep", "brighten", "color", "dpp", "fast", "structurize"]);
}

#[test]
fn a_step_finds_its_subject() {
    let source = "kernel k(%out: u32*)
        ; Tour: The next line.
        ; Tours are no steps.

        %at = v_lshlrev_b32 2, %tid
      last:
        %twice = v_add_u32 %at, %at
        global_store_dword %at, %twice, %out
        ;Tour (last:, flow): A block (the last): with a pane.
        ; Tour (%twice): A value.
        ; Tour (ssa.assign %twice): An event.
        ; Tour (%gone): Nothing.";
    let explanation = Explanation::new(source, &Options { trace: Level::Step, ..Options::default() }).unwrap();
    let [line, label, value, event, gone] = &explanation.tour(source)[..] else { panic!() };
    assert_eq!((line.line, label.line), (Some(5), Some(6)));
    assert_eq!((&*label.sentence, label.pane.as_deref()), ("A block (the last): with a pane.", Some("flow")));
    assert_eq!(explanation.function(0).unwrap().name(value.value.unwrap()), "%twice");
    let target = regatta::views::selection::Target::Event { index: event.event.unwrap(), name: None };
    assert_eq!(explanation.select(&target).unwrap().values, [value.value.unwrap()]);
    assert_eq!((gone.line, gone.value, gone.event), (None, None, None));
}
