//! Scalar tests, counters, small arrays and narrow atomics that have a shorter form than the general one.

use super::{N, check, input};

#[test]
fn uniform_long_integers_are_ordered_on_the_scalar_unit() {
    for (predicate, bound) in [("slt", 5i64), ("sge", -5), ("sgt", i64::MIN + 3), ("sle", 1 << 40)] {
        for factor in [1i64 << 33, -3 << 33, 1 << 8] {
            let body = format!(
                "%w = zext i32 %n to i64\n%l = mul i64 %w, {}\n%c = icmp {predicate} i64 %l, {bound}
                %r = select i1 %c, i32 %x, i32 %id",
                factor + 1
            );
            let long = i64::from(N).wrapping_mul(factor + 1);
            let holds = match predicate {
                "slt" => long < bound,
                "sge" => long >= bound,
                "sgt" => long > bound,
                _ => long <= bound,
            };
            check(&body, "!v_cmp_lt_i64 !v_cmp_gt_i64", |id, x| if holds { x } else { id });
        }
    }
}

#[test]
fn an_or_with_a_long_counter_leaves_loads_adjacent() {
    for flag in ["", "disjoint"] {
        let body = format!(
            "%scaled = shl i32 %id, 1\n%even = and i32 %scaled, 62\n%odd = or i32 %even, 1
            %w0 = zext i32 %even to i64\n%w1 = zext i32 %odd to i64\n%end = zext i32 %n to i64\nbr label %loop
            loop:\n%i = phi i64 [0, %start], [%next, %loop]\n%sum = phi i32 [0, %start], [%r, %loop]
            %j0 = or {flag} i64 %i, %w0\n%p0 = getelementptr i32, ptr addrspace(1) %in, i64 %j0
            %j1 = or {flag} i64 %i, %w1\n%p1 = getelementptr i32, ptr addrspace(1) %in, i64 %j1
            %a = load i32, ptr addrspace(1) %p0\n%b = load i32, ptr addrspace(1) %p1
            %d = sub i32 %a, %b\n%r = add i32 %sum, %d\n%next = add i64 %i, 64\n%limit = and i64 %end, 127
            %again = icmp ult i64 %next, %limit\nbr i1 %again, label %loop, label %done\ndone:"
        );
        check(&body, "global_load_dwordx2", |id, _| {
            let difference = |at: u32| input(at).wrapping_sub(input(at + 1));
            difference(2 * id % 64).wrapping_add(difference(64 + 2 * id % 64))
        });
    }
}

#[test]
fn a_small_array_is_read_at_any_byte() {
    for (ty, bytes) in [("i16", 2), ("i32", 4), ("i64", 8)] {
        let body = format!(
            "%slot = alloca [4 x i32], align 16, addrspace(5)\n%v = load <4 x i32>, ptr addrspace(1) %from, align 4
            store <4 x i32> %v, ptr addrspace(5) %slot\n%i = urem i32 %id, {}
            %p = getelementptr i8, ptr addrspace(5) %slot, i32 %i\n%l = load {ty}, ptr addrspace(5) %p, align 1
            %w = zext {ty} %l to i128\n%h = lshr i128 %w, 32\n%m = xor i128 %w, %h\n%r = trunc i128 %m to i32",
            17 - bytes
        );
        check(&body, "v_alignbit_b32 !scratch_", |id, _| {
            let all = (0..4).fold(0, |all, word| all | u128::from(input(id + word)) << (32 * word));
            let loaded = all >> (8 * (id % (17 - bytes))) & ((1 << (8 * bytes)) - 1);
            (loaded ^ loaded >> 32) as u32
        });
    }
}

#[test]
fn an_inverted_counter_is_subtracted() {
    let body =
        "br label %loop\nloop:\n%i = phi i32 [0, %start], [%next, %loop]\n%sum = phi i32 [%x, %start], [%r, %loop]
        %not = xor i32 %i, -1\n%back = add i32 %not, %n\n%r = mul i32 %sum, %back
        %next = add i32 %i, 2\n%again = icmp ult i32 %next, 6\nbr i1 %again, label %loop, label %done\ndone:";
    check(body, "s_sub_i32 !s_not", |_, x| [1, 3, 5].into_iter().fold(x, |sum, less| sum.wrapping_mul(N - less)));
}

#[test]
fn a_scalar_result_is_tested_by_the_instruction_that_makes_it() {
    for (operation, is_zero) in [("and i32 %n, 135", true), ("and i32 %n, 255", false), ("lshr i32 %n, 29", true)] {
        let body =
            format!("%m = {operation}\n%c = icmp eq i32 %m, 0\n%s = select i1 %c, i32 7, i32 %n\n%r = add i32 %s, %x");
        check(&body, "!s_cmp", |_, x| x.wrapping_add(if is_zero { 7 } else { N }));
    }
}

#[test]
fn a_bitwise_atomic_on_a_byte_needs_no_loop() {
    type Meaning = fn(u32, u32) -> u32;
    let operations: [(&str, Meaning); 3] = [("and", |a, b| a & b), ("or", |a, b| a | b), ("xor", |a, b| a ^ b)];
    for (name, meaning) in operations {
        let body = format!(
            "%byte = and i32 %id, 3\n%p = getelementptr i8, ptr addrspace(1) %from, i32 %byte
            %old = atomicrmw {name} ptr addrspace(1) %p, i8 90 syncscope(\"agent\") monotonic, align 1
            %new = load volatile i32, ptr addrspace(1) %from\n%wide = zext i8 %old to i32\n%r = add i32 %new, %wide"
        );
        check(&body, "!cmpswap", |id, x| {
            let (shift, old) = (8 * (id & 3), x >> (8 * (id & 3)) & 0xff);
            (x ^ (old ^ meaning(old, 90)) << shift).wrapping_add(old)
        });
    }
}
