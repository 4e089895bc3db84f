//! Two builds side by side.

use regatta::report::diff::{Verdict, align, diff, unified};

use super::{inspected, kernel};

const LOOP: &str = "v_mov_b32 v1, 0\ntop: v_add_u32 v1, v1, v0\ns_cbranch_scc0 top\nds_write_b32 v0, v1";

#[test]
fn registers_and_labels_make_no_difference_to_the_assembly() {
    let (old, new) = (inspected(&kernel(LOOP)), inspected(&kernel(&LOOP.replace("v1", "v9").replace("top", "again"))));
    assert_eq!(unified(&old.function(0).unwrap(), &new.function(0).unwrap()), "");

    let new = inspected(&kernel(&LOOP.replace("v1", "v9").replace("s_cbranch", "v_not_b32 v9, v9\ns_cbranch")));
    let rows = align(&old.function(0).unwrap(), &new.function(0).unwrap());
    let changes: Vec<_> = rows.iter().filter(|row| row.changed).map(|row| (row.old, row.new)).collect();
    assert_eq!(changes, [(None, Some(3))]);
    let function = diff(&old, &new).functions.remove(0);
    let changed = function.loops[0].figures.iter().filter(|figure| figure.has_changed());
    assert_eq!(
        changed.map(|figure| (figure.name, figure.old, figure.new)).collect::<Vec<_>>(),
        [("instructions", 2, 3)]
    );
}

#[test]
fn the_worst_change_comes_first() {
    let file = |functions: &[(&str, &str)]| {
        let one = |(name, body): &(&str, &str)| {
            format!(
                ".text\n{}",
                kernel(body).replace("k:", &format!("{name}:")).replace("kernel k\n", &format!("kernel {name}\n"))
            )
        };
        inspected(&functions.iter().map(one).collect::<String>())
    };
    let (longer, spilling) =
        (format!("{LOOP}\ns_barrier"), "scratch_store_dword off, v0, off\nscratch_load_dword v0, off, off");
    let short = "s_barrier";
    let twice = "s_barrier\ns_barrier";
    let old = file(&[
        ("same", &longer),
        ("shorter", twice),
        ("longer", short),
        ("spills", twice),
        ("gone", short),
        ("lost", short),
    ]);
    let new = file(&[
        ("same", &longer.replace("top", "up")),
        ("shorter", short),
        ("longer", twice),
        ("spills", spilling),
        ("fresh", short),
    ]);
    let functions = diff(&old, &new).functions;
    assert_eq!(
        functions.iter().map(|it| (&*it.name, it.verdict)).collect::<Vec<_>>(),
        [
            ("spills", Verdict::Worse),
            ("longer", Verdict::Worse),
            ("fresh", Verdict::Added),
            ("gone", Verdict::Removed),
            ("lost", Verdict::Removed),
            ("shorter", Verdict::Better),
            ("same", Verdict::Same)
        ]
    );
}
