//! Kernel arguments that arrive in SGPRs.

use regatta::Options;
use regatta::sim::{Argument, DataType, Launch, Values};
use regatta::target::Target;

use crate::support::{ALLOCATORS, assembly, buffer, options, simulate, value, words};

const KERNEL: &str =
    "define amdgpu_kernel void @k(ptr addrspace(1) inreg %out, i8 inreg %byte, i16 inreg %half, i32 inreg %word,
      <8 x i32> inreg %many, i32 inreg %late) {
      %group = call i32 @llvm.amdgcn.workgroup.id.x()
      %a = sext i8 %byte to i32
      %b = zext i16 %half to i32
      %c = extractelement <8 x i32> %many, i32 7
      %v0 = insertelement <5 x i32> poison, i32 %a, i32 0
      %v1 = insertelement <5 x i32> %v0, i32 %b, i32 1
      %v2 = insertelement <5 x i32> %v1, i32 %word, i32 2
      %v3 = insertelement <5 x i32> %v2, i32 %c, i32 3
      %v4 = insertelement <5 x i32> %v3, i32 %late, i32 4
      %at = getelementptr [5 x i32], ptr addrspace(1) %out, i32 %group
      store <5 x i32> %v4, ptr addrspace(1) %at, align 4
      ret void
    }";

#[test]
fn old_and_new_firmware_give_the_same_arguments() {
    let scalar = |ty, bits: u64| Argument::Value(Values::from_bits(ty, [bits]));
    let many = Argument::Value(Values::from_bits(DataType::U32, 10..18));
    let arguments =
        vec![buffer([0; 10]), scalar(DataType::U8, 0xfe), scalar(DataType::U16, 0x8001), value(3), many, value(5)];
    let launch = Launch::new("k", 2, 1, arguments);
    for allocator in ALLOCATORS {
        let text = assembly(KERNEL, &options(allocator, None));
        // Old firmware ignores the length, and enters at the symbol.
        let old = text.replace("kernarg_preload_length 4", "kernarg_preload_length 0");
        assert_ne!(text, old);
        for text in [text, old] {
            assert_eq!(words(&simulate(&text, &launch), 0), [-2i32 as u32, 0x8001, 3, 17, 5].repeat(2), "{text}");
        }
    }
}

#[test]
fn rdna_loads_every_argument() {
    for gpu in ["gfx1100", "gfx1201"] {
        let text = assembly(KERNEL, &Options { target: Target::by_name(gpu), ..Options::default() });
        assert!(text.contains("s_load") && !text.contains("preload"), "{text}");
    }
}

#[test]
fn a_preloaded_argument_is_not_loaded_again() {
    let source = "define amdgpu_kernel void @k(ptr addrspace(1) inreg %out, i32 inreg %x) {
          store i32 %x, ptr addrspace(1) %out
          ret void
        }";
    let text = assembly(source, &Options::default());
    let (header, body) = text.split_once("preloaded:").unwrap();
    assert!(header.contains("s_load") && !body.contains("s_load") && !body.contains("s_waitcnt"), "{text}");
}
