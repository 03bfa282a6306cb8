//! Holds values from another library to the language's rule: what is not finite gives 0.
//!
//! They are the whole arena, in whole pages.

use crate::lanes::Lanes;
use crate::math::finite;
use crate::memory::Memory;
use crate::{PAGE, WORD};

#[inline(always)]
pub fn run<L: Lanes>(memory: &Memory, page: i32) {
    let values = memory.account(0);
    for word in 0..(PAGE / WORD) as i32 {
        let bar = page + word * WORD as i32;
        values.store(bar, values.load::<L>(bar).map(finite));
    }
}
