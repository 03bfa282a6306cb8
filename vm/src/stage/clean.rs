//! Replaces NaN and infinity with 0 in values from another library, as the language requires.
//!
//! The values fill the whole arena, in whole blocks.

use crate::lanes::Lanes;
use crate::math::finite;
use crate::memory::Memory;
use crate::{BLOCK, CHUNK};

#[inline(always)]
pub fn run<L: Lanes>(memory: &Memory, block: i32) {
    let values = memory.account(0);
    for chunk in 0..(BLOCK / CHUNK) as i32 {
        let bar = block + chunk * CHUNK as i32;
        values.store(bar, values.load::<L>(bar).map(finite));
    }
}
