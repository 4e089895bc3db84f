//! Integers of more than 128 bits, against a library's big numbers.

use std::fmt::Write;

use num_bigint::{BigInt, Sign};

use super::run_everywhere;

#[derive(Clone, Copy)]
struct Width(u32);

impl Width {
    fn unsigned(self, number: &BigInt) -> BigInt {
        number & ((BigInt::from(1) << self.0) - 1)
    }

    fn signed(self, number: &BigInt) -> BigInt {
        let half = BigInt::from(1) << (self.0 - 1);
        self.unsigned(&(number + &half)) - half
    }

    /// The dwords that each number has in the buffer.
    fn stride(self) -> usize {
        self.0.div_ceil(32) as usize
    }

    fn words(self, number: &BigInt) -> Vec<u32> {
        let mut words = self.unsigned(number).to_u32_digits().1;
        words.resize(self.stride(), 0);
        words
    }

    /// Numbers at which carries and signs change, and random ones of every length.
    fn samples(self, random: &mut fastrand::Rng) -> Vec<BigInt> {
        let power = |exponent: u32| BigInt::from(1) << exponent;
        let mut samples =
            vec![0.into(), 1.into(), (-1).into(), power(self.0 - 1), power(self.0 - 1) - 1, power(128) - 1];
        for _ in 0..5 {
            let words: Vec<u32> = (0..self.stride()).map(|_| random.u32(..)).collect();
            samples.push(self.signed(&BigInt::new(Sign::Plus, words)) >> random.u32(..self.0));
        }
        samples.iter().map(|sample| self.unsigned(sample)).collect()
    }
}

/// Code that defines `%r` from `%a` and `%b`, all of the type `T`, and its result where it has one.
type Case = (&'static str, fn(Width, &BigInt, &BigInt) -> Option<BigInt>);

fn amount(width: Width, number: &BigInt) -> u32 {
    (number % width.0).try_into().unwrap()
}

fn nonzero(number: &BigInt) -> Option<&BigInt> {
    (number.sign() != Sign::NoSign).then_some(number)
}

/// The nearest number of so many significant bits, ties to even.
fn rounded(number: &BigInt, digits: u64) -> BigInt {
    let (magnitude, lost) = (BigInt::from(number.magnitude().clone()), number.bits().saturating_sub(digits));
    let bias = if lost == 0 {
        0.into()
    } else {
        (BigInt::from(1) << (lost - 1)) - 1 + ((&magnitude >> lost) & BigInt::from(1))
    };
    let nearest: BigInt = (magnitude + bias) >> lost << lost;
    if number.sign() == Sign::Minus { -nearest } else { nearest }
}

const CASES: &[Case] = &[
    ("%r = add T %a, %b", |_, a, b| Some(a + b)),
    ("%r = sub T %a, %b", |_, a, b| Some(a - b)),
    ("%r = mul T %a, %b", |_, a, b| Some(a * b)),
    ("%x = xor T %a, -6\n%y = and T %x, %b\n%r = or T %y, 9", |_, a, b| {
        Some((a ^ BigInt::from(-6)) & b | BigInt::from(9))
    }),
    ("%r = udiv T %a, %b", |_, a, b| Some(a / nonzero(b)?)),
    ("%r = srem T %a, %b", |width, a, b| Some(width.signed(a) % width.signed(nonzero(b)?))),
    ("%n = urem T %b, BITS\n%r = shl T %a, %n", |width, a, b| Some(a << amount(width, b))),
    ("%n = urem T %b, BITS\n%r = lshr T %a, %n", |width, a, b| Some(a >> amount(width, b))),
    ("%n = urem T %b, BITS\n%r = ashr T %a, %n", |width, a, b| Some(width.signed(a) >> amount(width, b))),
    ("%x = shl T %a, 67\n%r = ashr T %x, 128", |width, a, _| Some(width.signed(&(a << 67)) >> 128)),
    ("%c = icmp eq T %a, %b\n%r = zext i1 %c to T", |_, a, b| Some((a == b).into())),
    ("%c = icmp uge T %a, %b\n%r = sext i1 %c to T", |_, a, b| Some(-BigInt::from(a >= b))),
    ("%r = call T @llvm.smin(T %a, T %b)", |width, a, b| Some(width.signed(a).min(width.signed(b)))),
    ("%x = trunc T %a to i100\n%r = sext i100 %x to T", |_, a, _| Some(Width(100).signed(a))),
    ("%x = sext T %a to i2000\n%y = lshr i2000 %x, 90\n%r = trunc i2000 %y to T", |width, a, _| {
        Some(width.signed(a) >> 90)
    }),
    ("%r = call T @llvm.ctlz(T %a, i1 false)", |width, a, _| Some((u64::from(width.0) - a.bits()).into())),
    ("%r = call T @llvm.cttz(T %a, i1 false)", |width, a, _| Some(a.trailing_zeros().unwrap_or(width.0.into()).into())),
    ("%r = call T @llvm.ctpop(T %a)", |_, a, _| Some(a.magnitude().count_ones().into())),
    ("%r = call T @llvm.bitreverse(T %a)", |width, a, _| {
        Some((0..width.0).fold(BigInt::ZERO, |reversed, bit| reversed * 2 + BigInt::from(a.bit(bit.into()))))
    }),
    ("%r = call T @llvm.fshl(T %a, T %b, T %b)", |width, a, b| Some((a << width.0 | b) << amount(width, b) >> width.0)),
    ("%r = call T @llvm.fshr(T %a, T %b, T 70)", |width, a, b| Some((a << width.0 | b) >> 70)),
    ("%r = call T @llvm.sadd.sat(T %a, T %b)", |width, a, b| {
        let half: BigInt = BigInt::from(1) << (width.0 - 1);
        Some((width.signed(a) + width.signed(b)).clamp(-&half, &half - 1))
    }),
    (
        "%p = call {T, i1} @llvm.smul.with.overflow(T %a, T %b)\n%o = extractvalue {T, i1} %p, 1\n%r = zext i1 %o to T",
        |width, a, b| Some((width.signed(a) * width.signed(b) != width.signed(&(a * b))).into()),
    ),
    ("%f = sitofp T %a to double\n%r = call T @llvm.fptosi.sat(double %f)", |width, a, _| {
        Some(rounded(&width.signed(a), 53).min((BigInt::from(1) << (width.0 - 1)) - 1))
    }),
    ("%f = uitofp T %a to float\n%r = fptoui float %f to T", |_, a, _| (a.bits() < 128).then(|| rounded(a, 24))),
    ("%r = call T @difference(T %a, T %b)", |_, a, b| Some(a - b)),
    (
        "switch T %a, label %z [T -1, label %x  T 1, label %y]\nx: br label %z\ny: br label %z\nz: %r = phi T [%b, %x], [7, %y], [%a, %entry]",
        |width, a, b| {
            Some(
                if width.signed(a) == (-1).into() {
                    b
                } else if *a == 1.into() {
                    return Some(7.into());
                } else {
                    a
                }
                .clone(),
            )
        },
    ),
];

/// Each lane has a row of `%a`, `%b` and `%r`. A lane's row is uniform if the kernel has only one.
fn kernel(width: Width, code: &str, id: &str) -> String {
    let mut text = format!(
        "define T @difference(T %a, T %b) {{\n%r = sub T %a, %b\nret T %r\n}}
        define amdgpu_kernel void @k(ptr addrspace(1) %rows) {{\nentry: %id = call i32 @llvm.amdgcn.{id}.id.x()\n"
    );
    for (slot, name) in ["a", "b", "r"].into_iter().enumerate() {
        let row = format!("[3 x [{} x i32]]", width.stride());
        writeln!(text, "%{name}.at = getelementptr {row}, ptr addrspace(1) %rows, i32 %id, i32 {slot}").unwrap();
    }
    text += "%a = load T, ptr addrspace(1) %a.at, align 4\n%b = load T, ptr addrspace(1) %b.at, align 4\n";
    text += &format!("{code}\nstore T %r, ptr addrspace(1) %r.at, align 4\nret void\n}}");
    text.replace("BITS", &width.0.to_string()).replace('T', &format!("i{}", width.0))
}

fn check(width: Width) {
    let mut random = fastrand::Rng::with_seed(width.0.into());
    let samples = width.samples(&mut random);
    let pairs: Vec<_> = samples.iter().flat_map(|a| samples.iter().map(move |b| (a, b))).collect();
    for (code, oracle) in CASES {
        for (id, pairs) in [("workitem", &pairs[..]), ("workgroup", &pairs[random.usize(..pairs.len())..][..1])] {
            let rows: Vec<u32> =
                pairs.iter().flat_map(|&(a, b)| [a, b, a]).flat_map(|number| width.words(number)).collect();
            let rows = run_everywhere(&kernel(width, code, id), pairs.len() as u32, &rows);
            for (&(a, b), row) in pairs.iter().zip(rows.chunks(3 * width.stride())) {
                let found = width.unsigned(&BigInt::from_slice(Sign::Plus, &row[2 * width.stride()..]));
                if let Some(wanted) = oracle(width, a, b) {
                    assert_eq!(found, width.unsigned(&wanted), "i{} by {id}: `{code}` on {a:#x}, {b:#x}", width.0);
                }
            }
        }
    }
}

#[test]
fn three_limbs_with_a_short_top() {
    check(Width(133));
}

#[test]
fn five_whole_limbs() {
    check(Width(320));
}

#[test]
fn a_run_of_bit_fields_is_read_from_an_initialiser_and_written_back() {
    // The fields are 1 to 5, of 27 bits each.
    let fields = (1..=5u32).fold(BigInt::ZERO, |all, field| all | BigInt::from(field) << (27 * (field - 1)));
    let source = format!(
        "@row = addrspace(1) global <{{ i136, i8 }}> <{{ i136 {fields}, i8 9 }}>
        define amdgpu_kernel void @k(ptr addrspace(1) %out) {{
          %all = load i136, ptr addrspace(1) @row, align 1
          %top = lshr i136 %all, 108
          %cleared = and i136 %all, -134217728
          %changed = or i136 %cleared, %top
          store i136 %changed, ptr addrspace(1) %out, align 1
          ret void
        }}"
    );
    let mut wanted = Width(136).words(&(fields + 4));
    wanted[4] |= 0xffff_ff00;
    assert_eq!(run_everywhere(&source, 1, &[u32::MAX; 5]), wanted);
}

#[test]
fn a_wide_integer_is_aligned_like_the_widest_in_the_data_layout() {
    let source = "define amdgpu_kernel void @k(ptr addrspace(1) %out) {
          store i32 ptrtoint (ptr getelementptr ({i8, i264}, ptr null, i32 1, i32 1) to i32), ptr addrspace(1) %out
          ret void
        }";
    assert_eq!(run_everywhere(source, 1, &[0]), [48 + 8]);
    assert_eq!(run_everywhere(&format!("target datalayout = \"e-i64:64-i128:128\"\n{source}"), 1, &[0]), [64 + 16]);
}
