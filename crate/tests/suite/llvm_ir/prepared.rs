//! The prepared form: its text, and its verifier.

use regatta::llvm::{self, BlockId, Flags, Function, Inst, Op, SourceOp, Space, Type, Value};
use regatta::prepare::{prepare, verify};

const SOURCE: &str = "define amdgpu_kernel void @clamp(ptr addrspace(1) %data, float %limit) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr inbounds float, ptr addrspace(1) %data, i32 %id
  %x = load float, ptr addrspace(1) %at
  %is_large = fcmp ogt float %x, %limit
  br i1 %is_large, label %halve, label %done
halve:
  %half = fmul float 0.5, %x
  br label %done
done:
  %y = phi float [%x, %entry], [%half, %halve]
  store float %y, ptr addrspace(1) %at
  ret void
}";

#[test]
fn the_manual_shows_what_is_printed() {
    let manual = include_str!("../../../../docs/preparation.md");
    let text = regatta::prepared_text(SOURCE, &Default::default()).unwrap();
    assert!(manual.contains(SOURCE) && manual.contains(&format!("```text\n{text}```")), "{text}");
}

#[test]
fn calls_slots_and_atomics_are_printed_by_name() {
    let source = "@count = addrspace(1) global i32 0
        declare void @use(ptr addrspace(5))
        define i32 @f(i32 %n) {
          %object = alloca [3 x i32], addrspace(5)
          call void @use(ptr addrspace(5) %object)
          %old = atomicrmw umax ptr addrspace(1) @count, i32 65535 syncscope(\"agent\") acquire
          ret i32 %old
        }";
    let text = regatta::prepared_text(source, &Default::default()).unwrap();
    let expected = [
        "slot0: 12 bytes, align 4",
        "call @use",
        "atomic_umax.global @count, 0xffff [size 4, align 4, acquire, agent]",
    ];
    assert!(expected.iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn regatta_ir_has_no_prepared_form() {
    assert!(
        regatta::prepared_text(crate::cli::KERNEL, &Default::default()).unwrap_err()[0].message.contains("Regatta IR")
    );
}

fn find(function: &Function, wanted: fn(Op) -> bool) -> Value {
    function.insts().find(|&value| wanted(function[value].op)).expect("the function has such an instruction")
}

fn product(function: &mut Function) -> &mut Inst {
    let value = find(function, |op| op == Op::FMul);
    &mut function[value]
}

fn phi(function: &mut Function) -> &mut Inst {
    let value = find(function, |op| op == Op::Phi);
    &mut function[value]
}

fn store(function: &mut Function) -> &mut Inst {
    let value = find(function, |op| matches!(op, Op::Store(_)));
    &mut function[value]
}

fn change_store(function: &mut Function, change: fn(&mut llvm::Access)) {
    if let Op::Store(access) = &mut store(function).op {
        change(access);
    }
}

fn add_dead_copy(function: &mut Function) {
    let copy = product(function).clone();
    let value = function.add(copy);
    function.blocks[1].insts.insert(0, value);
}

fn store_three_bytes(function: &mut Function) {
    change_store(function, |access| access.bytes = 3);
}

#[test]
fn the_verifier_notices_each_kind_of_damage() {
    type Damage = fn(&mut Function);
    let cases: [(&str, Damage); 20] = [
        ("an edge leads nowhere", |function| function.blocks[1].succs[0] = BlockId(9)),
        ("the entry has a predecessor", |function| function.blocks[0].preds.push(BlockId(1))),
        ("end does not suit", |function| function.blocks[0].succs[1] = function.blocks[0].succs[0]),
        ("end does not suit", |function| function.blocks[1].insts.truncate(1)),
        ("predecessors are not", |function| function.blocks[2].preds.truncate(1)),
        ("cannot be reached", |function| {
            function.blocks.push(llvm::Block { preds: Default::default(), ..function.blocks[2].clone() })
        }),
        ("a phi follows", |function| function.blocks[2].insts.swap(0, 1)),
        ("not at the top of the entry", |function| function.blocks[0].insts.swap(1, 2)),
        ("not where it belongs", |function| product(function).block = BlockId(0)),
        ("one operand for each", |function| phi(function).args.truncate(1)),
        ("does not dominate", |function| phi(function).args.swap(0, 1)),
        ("does not dominate", |function| product(function).args[0] = find(function, |op| op == Op::FMul)),
        ("does not exist", |function| product(function).args[0] = Value::NONE),
        ("dead code", add_dead_copy),
        ("not a prepared one", |function| product(function).op = Op::Source(SourceOp::FRem)),
        ("wrong types", |function| product(function).ty = Type::F64),
        ("a constant comes first", |function| product(function).args.swap(0, 1)),
        ("space of its pointer", |function| change_store(function, |access| access.space = Space::Local)),
        ("no such access", store_three_bytes),
        ("cannot be invariant", |function| store(function).flags |= Flags::INVARIANT),
    ];
    let mut module = llvm::parse(SOURCE, |_| true).unwrap();
    prepare(&mut module, Default::default()).unwrap();
    let sound = module.functions.iter().find(|function| function.is_kernel).unwrap();
    verify(&module, sound).unwrap();
    for (rule, damage) in cases {
        let mut function = sound.clone();
        damage(&mut function);
        let fault = verify(&module, &function).expect_err(rule);
        assert!(fault.message.contains(rule), "{rule}: {}", fault.message);
    }
}

#[test]
fn the_command_prints_it() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, SOURCE).unwrap();
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_regatta"));
    let output = command.arg("compile").arg(file.path()).args(["--print-after", "prepare"]).output().unwrap();
    assert_eq!(String::from_utf8(output.stdout).unwrap(), regatta::prepared_text(SOURCE, &Default::default()).unwrap());
}
