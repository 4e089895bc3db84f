//! Either kind of IR, as it is copied from chats, mails and listings.

use regatta::Options;
use regatta::diagnostic::{Diagnostic, LineIndex};

use crate::support::assembly;

/// Its labels are numbers, like those of the lines.
const LLVM_IR: &str = "; Doubles the odd numbers.
define amdgpu_kernel void @k(ptr addrspace(1) %0) {
  %2 = load i32, ptr addrspace(1) %0
  %3 = trunc i32 %2 to i1
  br i1 %3, label %4, label %6

4:
  %5 = add i32 %2, %2
  store i32 %5, ptr addrspace(1) %0
  br label %6

6:
  ret void
}";

const REGATTA_IR: &str = "kernel k(%data: i32*)
  %at = v_lshlrev_b32 2, %tid
  %x = global_load_dword %at, %data

  %y = v_add_u32 %x, %x
  global_store_dword %at, %y, %data";

fn prefixed(text: &str, prefix: fn(usize) -> String) -> String {
    text.lines().zip(1..).map(|(line, number)| format!("{}{line}\n", prefix(number))).collect()
}

fn pastes(text: &str) -> Vec<String> {
    let quoted = |text: &str| prefixed(text, |_| "> ".into());
    let listed = |text: &str| prefixed(text, |number| format!("{number:6}\t"));
    let fenced = format!("```llvm\n{text}\n```");
    let numbers: String = (1..=text.lines().count()).map(|number| format!("{number}\n")).collect();
    vec![
        fenced.clone(),
        fenced.replace('\n', "\r\n"),
        format!(
            "Here’s the kernel:\n\n```c\nkernel void k(global int *p) {{}}\n```\n\nIt gives\n~~~\n{text}\n~~~\nWhy is %2 slow?"
        ),
        format!("```\n{text}"),
        format!("{text}\n```\nThat is all."),
        format!("```{text}```"),
        quoted(text),
        quoted(&quoted(text)),
        format!("On Monday you wrote:\n{}\nThanks!", quoted(text)),
        quoted(&fenced),
        listed(text),
        listed(&fenced),
        format!("$ cat -n k.ll\n{}", listed(text)),
        format!("```\n{}```", listed(text)),
        prefixed(text, |number| format!("{number}:")),
        prefixed(text, |number| format!("{} ", number + 97)),
        prefixed(text, |number| format!("{number:3} │ ")),
        prefixed(text, |number| format!("{number}. ")),
        prefixed(text, |number| format!("{number}")),
        format!("{numbers}{text}"),
    ]
}

#[track_caller]
fn first_error(source: &str) -> Diagnostic {
    regatta::compile(source, &Options::default()).expect_err(source).remove(0)
}

#[test]
fn a_paste_gives_the_same_assembly_as_the_clean_text() {
    for text in [LLVM_IR, REGATTA_IR] {
        let clean = assembly(text, &Options::default());
        for paste in pastes(text) {
            assert_eq!(assembly(&paste, &Options::default()), clean, "{paste}");
        }
    }
}

#[test]
fn an_error_in_a_paste_is_placed_where_the_user_sees_it() {
    for (text, right, wrong) in [(LLVM_IR, "add", "addd"), (REGATTA_IR, "v_add_u32", "v_ad_u32")] {
        for paste in pastes(&text.replace(&format!("= {right}"), &format!("= {wrong}"))) {
            let (error, lines) = (first_error(&paste), LineIndex::new(&paste));
            assert_eq!(error.remedy, format!("did you mean `{right}`?"), "{paste}");
            let place = paste.find(&format!("= {wrong}")).unwrap() as u32 + 2;
            assert_eq!(lines.position(error.span.start), lines.position(place), "{paste}");
        }
    }
}

#[test]
fn a_line_that_lost_its_quote_mark_is_still_code() {
    let paste = prefixed(REGATTA_IR, |number| if number < 6 { "> ".into() } else { String::new() });
    assert_eq!(assembly(&paste, &Options::default()), assembly(REGATTA_IR, &Options::default()));
}

#[test]
fn what_cannot_be_unwrapped_is_named() {
    let cases = [
        (format!("```\n{LLVM_IR}\n```\nor\n```\n{REGATTA_IR}\n```"), "2 blocks of IR"),
        (prefixed(LLVM_IR, |number| format!("{number} ")).replace("label %4, ", "\nlabel %4, "), "line numbers"),
        (prefixed(LLVM_IR, |_| "+".into()), "in front of its lines"),
        (prefixed(LLVM_IR, |_| "[build] ".into()), "in front of its lines"),
        ("```c\n__kernel void k() {}\n```".to_owned(), "OpenCL source"),
    ];
    for (paste, cause) in cases {
        let error = first_error(&paste);
        assert!(error.message.contains(cause), "{error:?} on\n{paste}");
    }
}
