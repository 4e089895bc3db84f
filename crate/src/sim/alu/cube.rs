//! Where a direction meets the faces of a cube.

use super::batch::{Kernel, each};
use super::number::Float;
use crate::target::Op;

type Single = Float<32>;

struct Face {
    number: u8,
    s: Single,
    t: Single,
    major: Single,
}

fn face(x: Single, y: Single, z: Single) -> Face {
    let negated = |value: Single| Float(value.0 ^ Single::SIGN);
    let reaches = |a: Single, b: Single| a.get().abs() >= b.get().abs();
    let along = |axis: u8, major: Single, if_positive: [Single; 2], if_negative: [Single; 2]| {
        let is_negative = major.get() < 0.0;
        let [s, t] = if is_negative { if_negative } else { if_positive };
        Face { number: 2 * axis + u8::from(is_negative), s, t, major }
    };
    if reaches(z, x) && reaches(z, y) {
        along(2, z, [x, negated(y)], [negated(x), negated(y)])
    } else if reaches(y, x) {
        along(1, y, [x, z], [x, negated(z)])
    } else {
        along(0, x, [negated(z), negated(y)], [z, negated(y)])
    }
}

pub fn kernel(op: Op) -> Option<Kernel> {
    Some(match op {
        Op::v_cubeid_f32 => each!(|x: Single, y: Single, z: Single| Single::round(face(x, y, z).number.into())),
        Op::v_cubesc_f32 => each!(|x: Single, y: Single, z: Single| face(x, y, z).s),
        Op::v_cubetc_f32 => each!(|x: Single, y: Single, z: Single| face(x, y, z).t),
        Op::v_cubema_f32 => each!(|x: Single, y: Single, z: Single| Single::round(2.0 * face(x, y, z).major.get())),
        _ => return None,
    })
}
