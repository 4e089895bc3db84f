//! Tells the recorder where a memory instruction goes.

use crate::sim::alu::MAX_LANES;
use crate::sim::memory::{PRIVATE_APERTURE, SHARED_APERTURE};
use crate::sim::recorder::{Space, Touch, Verb};
use crate::sim::wave::lanes_of;
use crate::target::Format;

/// `touch` has the addresses as the instruction makes them, whatever its `space` says.
pub fn add(touches: &mut Vec<Touch>, format: Format, mut touch: Touch) {
    if touch.lanes == 0 {
        return;
    }
    match format {
        Format::Ds => touches.push(in_aperture(touch, Space::Lds)),
        Format::Scratch => touches.push(Touch { space: Space::Scratch, ..touch }),
        Format::Flat => {
            for (aperture, space) in [(SHARED_APERTURE, Space::Lds), (PRIVATE_APERTURE, Space::Scratch)] {
                let inside = lanes_of(touch.lanes).filter(|&lane| touch.addresses[lane] >> 32 == u64::from(aperture));
                let lanes = inside.fold(0, |mask, lane| mask | 1 << lane);
                touches.extend((lanes != 0).then(|| in_aperture(Touch { lanes, ..touch.clone() }, space)));
                touch.lanes &= !lanes;
            }
            touches.extend((touch.lanes != 0).then_some(touch));
        }
        // A buffer access comes a dword at a time, since each is checked against the buffer's range.
        Format::Buffer if let Some(last) = touches.last_mut().filter(|last| follows(last, &touch)) => {
            last.bytes += touch.bytes;
            last.unchanged &= touch.unchanged;
        }
        _ => touches.push(touch),
    }
}

pub fn add_scalar_load(touches: &mut Vec<Touch>, address: u64, bytes: usize) {
    let (addresses, bytes) = ([address; MAX_LANES], bytes as u32);
    touches.push(Touch { space: Space::Scalar, verb: Verb::Read, lanes: 1, bytes, addresses, unchanged: 0 });
}

fn in_aperture(mut touch: Touch, space: Space) -> Touch {
    touch.addresses.iter_mut().for_each(|address| *address &= 0xffff_ffff);
    Touch { space, ..touch }
}

fn follows(last: &Touch, next: &Touch) -> bool {
    (last.space, last.lanes) == (next.space, next.lanes)
        && next.active().all(|(lane, address)| address == last.addresses[lane] + u64::from(last.bytes))
}
