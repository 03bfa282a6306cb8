//! `at_entry`, `highest_since_entry` and `lowest_since_entry`.
//!
//! They need no bars but the open trade's and that of its signal. The broker runs code on all of
//! those anyway, so unlike other indicators of trade state they cost nothing while it is flat.

use crate::CHUNK;
use crate::job::Holding;
use crate::lanes::{Lanes, unrolled};
use crate::memory::Span;
use crate::op::Held;

/// The values on the chunk at `bar`.
#[inline(always)]
pub fn live<L: Lanes>(record: Holding, row: Span, bar: i32, x: L, position: L, bars_held: L) -> L {
    // A chunk is worked out again after each fill, so what it starts from must outlast its result.
    let (carries, parity) = (row.at(record.at as i32), bar >> 5 & 1);
    let [x_before, before]: [f32; 2] = carries.read(2 * (1 - parity));
    let at_entry = record.kind == Held::AtEntry as u32;
    let sign = if record.kind == Held::Lowest as u32 { -1.0 } else { 1.0 };
    let merge = |earlier: f32, own: f32| {
        if at_entry | (sign * earlier > sign * own) { earlier } else { own }
    };

    let mut values = x;
    if at_entry {
        values = L::splat(x_before).first(1, x.previous()).select(position.truths(), x);
    }
    let (mut values, held) = (values.unpack(), bars_held.unpack());
    unrolled!(|by| in [1 2 4 8 16] {
        let earlier = L::up(&values, by);
        values = L::each(#[inline(always)] |lane| {
            let own = L::own(&values, lane);
            if L::own(&held, lane) >= by as f32 { merge(L::own(&earlier, lane), own) } else { own }
        });
    });
    let values = L::from_fn(
        #[inline(always)]
        |lane| {
            let own = L::own(&values, lane);
            if L::own(&held, lane) > lane as f32 { merge(before, own) } else { own }
        },
    );
    carries.write(2 * parity, [x.get(CHUNK - 1), values.get(CHUNK - 1)]);
    L::sync();
    values
}
