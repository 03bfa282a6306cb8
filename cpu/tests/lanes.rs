//! Algorithms across lanes, which need a target to run on.

use std::cell::Cell;

use vm::LANES;
use vm::lanes::speculate;
use warpsweep_cpu::Portable;

/// The last state, each stretch's last start, and the number of passes.
fn speculated(stretch: fn(u32, u32) -> u32) -> (u32, [u32; 32], u32) {
    let (starts, walks) = ([const { Cell::new(0) }; 32], Cell::new(0));
    let last = speculate::<Portable, u32>(7, |lane, state| {
        starts[lane as usize].set(state);
        walks.set(walks.get() + 1);
        stretch(lane, state)
    });
    (last, starts.map(Cell::into_inner), walks.get() / LANES)
}

#[test]
fn speculation_gives_the_sequential_walk() {
    let forgets: fn(u32, u32) -> u32 = |lane, _| lane + 1;
    let lingers: fn(u32, u32) -> u32 = |lane, state| if lane % 4 == 0 { 9 } else { state + 1 };
    for (stretch, passes) in [(forgets, 2), (lingers, 5), (|lane, state| state + lane + 1, 32)] {
        let mut state = 7;
        let starts = core::array::from_fn(|lane| {
            let end = stretch(lane as u32, state);
            core::mem::replace(&mut state, end)
        });
        assert_eq!(speculated(stretch), (state, starts, passes));
    }
}
