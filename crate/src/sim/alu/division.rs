//! The three helpers of an exact division. AMD's pseudocode for them contradicts itself, so this is a model that
//! makes LLVM's sequences give the IEEE quotient.

use super::number::Float;

/// The power of two by which operands are moved away from the ends of the range.
const fn shift(bits: u32) -> i32 {
    2 * bits as i32
}

/// `value` is the denominator or the numerator. The flag says that the quotient needs scaling back.
pub fn scale<const BITS: u32>(value: Float<BITS>, d: Float<BITS>, n: Float<BITS>) -> (Float<BITS>, bool) {
    let (bias, gap) = (Float::<BITS>::BIAS, n.exponent() - d.exponent());
    let (d_is_huge, quotient_is_tiny) = (d.exponent() >= 2 * bias - 1, gap <= 1 - bias);
    let (d_direction, n_direction) = match () {
        _ if d.magnitude() == 0 || n.magnitude() == 0 => return (Float::NAN, false),
        _ if gap >= (bias + 1) * 3 / 4 => (1, 0),
        _ if d.exponent() == 0 => (1, 1),
        _ if d_is_huge => (-1, if quotient_is_tiny { 0 } else { -1 }),
        _ if quotient_is_tiny => (0, 1),
        _ if n.exponent() <= if BITS == 32 { 23 } else { 53 } => (1, 1),
        _ => (0, 0),
    };
    let direction = if value.0 == d.0 { d_direction } else { n_direction };
    (value.scaled(direction * shift(BITS)), d_direction != n_direction)
}

/// a * b + c, scaled back if the flag is set, and rounded only once.
pub fn fmas<const BITS: u32>(a: Float<BITS>, b: Float<BITS>, c: Float<BITS>, scales: bool) -> Float<BITS> {
    let sum = a.mul_add(b, c);
    if !scales || c.get().abs() >= 1.0 {
        return sum.scaled(if scales { shift(BITS) } else { 0 });
    }
    // Rounding the sum may have put it exactly between two denormals; what that rounding lost breaks the tie.
    let result = sum.scaled(-shift(BITS));
    let (excess, lost) = (sum.get() - result.scaled(shift(BITS)).get(), a.get().mul_add(b.get(), c.get() - sum.get()));
    let is_tie = excess.abs() == Float::<BITS>(1).scaled(shift(BITS) - 1).get();
    let is_wrong_way = is_tie && lost != 0.0 && (lost < 0.0) == (excess < 0.0);
    if is_wrong_way { Float::<BITS>::round(sum.get() + excess).scaled(-shift(BITS)) } else { result }
}

pub fn fixup<const BITS: u32>(quotient: Float<BITS>, d: Float<BITS>, n: Float<BITS>) -> Float<BITS> {
    let infinity = Float::<BITS>::INFINITY;
    if [d, n].iter().any(|operand| operand.magnitude() == 0 || operand.magnitude() >= infinity) {
        return Float::round(n.get() / d.get());
    }
    let underflows = n.exponent() - d.exponent() < -Float::<BITS>::BIAS - Float::<BITS>::FRACTION as i32;
    let magnitude = if underflows { 0 } else { quotient.magnitude().min(infinity) };
    Float(magnitude | (d.0 ^ n.0) & Float::<BITS>::SIGN)
}
