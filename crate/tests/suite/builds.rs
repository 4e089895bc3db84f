//! Builds as people have them: assembly from any tool, listings, code objects, bundles and host files.

mod containers;
pub mod objects;
pub mod texts;

use regatta::mc::{self, Kind};

#[test]
fn each_instruction_has_its_source_line() {
    let text = r#"
        .file "k.hip"
        .file 1 "/src" "k \"1\".hip" md5 0x000102030405060708090a0b0c0d0e0f source "a\n\303\251"
        .file 2 "/usr/include/x.h"
        .type f,@function
        .type g,@function
    f:  s_nop 0
        .loc 1 17 3 prologue_end is_stmt 0 discriminator 2
        s_nop 1
        .long 0xffffffff
        .loc 1 0
        s_nop 2
        .loc 2 5
        s_nop 3
    g:  s_nop 4"#;
    let module = mc::parse(text).unwrap();
    let printed = mc::parse(&mc::print(&module).text).unwrap();
    assert!(module.kinds().eq(printed.kinds()));

    let map = module.source_map();
    let code = module.kinds().enumerate().filter(|(_, kind)| matches!(kind, Kind::Inst(_) | Kind::Word(_)));
    let places = code.map(|(index, _)| map.at(index).map(|at| format!("{}:{}:{}", at.file.path(), at.line, at.column)));
    let places: Vec<String> = places.map(Option::unwrap_or_default).collect();
    assert_eq!(places, ["", "/src/k \"1\".hip:17:3", "/src/k \"1\".hip:17:3", "", "/usr/include/x.h:5:0", ""]);
}
