//! The kernels compiled for the CPU, once for each set of vector instructions.

mod portable;
mod vector;
#[cfg(target_arch = "x86_64")]
mod x86;

use core::ops::Range;

use crate::kernel::Kernel;
use crate::lanes::Lanes;
use crate::memory::Memory;
use vector::Vector;

pub(crate) type Portable = Vector<portable::Plain, 8>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Set {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

/// A set of instructions that this machine has. All of them give the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instructions(Set);

/// Each kernel is a function of its own for each set, with everything inlined into it, since that
/// is how it comes to be compiled with the set's instructions.
fn tasks<L: Lanes, const KERNEL: usize>(memory: &Memory, jobs: Range<u32>, parts: Range<u32>) {
    L::apart(
        #[inline(always)]
        move || {
            // A copy, which the kernel's stores cannot alias.
            let memory = *memory;
            for job in jobs {
                for part in parts.clone() {
                    const { Kernel::ALL[KERNEL] }.run::<L>(&memory, job, part);
                }
            }
        },
    );
}

impl Instructions {
    /// The sets that this machine has, the fastest last.
    pub fn available() -> impl Iterator<Item = Self> {
        #[cfg(target_arch = "x86_64")]
        let wider = {
            use std::is_x86_feature_detected as has;
            let bits = has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt");
            let avx2 = bits && has!("avx2") && has!("fma");
            let avx512 =
                has!("avx512f") && has!("avx512dq") && has!("avx512vl") && has!("avx512bw");
            [avx2.then_some(Set::Avx2), (avx2 && avx512).then_some(Set::Avx512)]
        };
        #[cfg(not(target_arch = "x86_64"))]
        let wider = [None];
        [Set::Portable].into_iter().chain(wider.into_iter().flatten()).map(Self)
    }

    pub fn best() -> Self {
        Self::available().last().unwrap_or(Self(Set::Portable))
    }

    pub fn name(self) -> &'static str {
        match self.0 {
            Set::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 => "AVX2",
            #[cfg(target_arch = "x86_64")]
            Set::Avx512 => "AVX-512",
        }
    }

    /// Runs the given parts of the given jobs.
    pub fn run(self, kernel: Kernel, memory: &Memory, jobs: Range<u32>, parts: Range<u32>) {
        macro_rules! choose {
            ($($kernel:ident $name:ident,)*) => {
                match kernel {
                    $(Kernel::$kernel => self.run_one::<{ Kernel::$kernel as usize }>(memory, jobs, parts),)*
                }
            };
        }
        crate::with_kernels!(choose)
    }

    fn run_one<const KERNEL: usize>(self, memory: &Memory, jobs: Range<u32>, parts: Range<u32>) {
        match self.0 {
            Set::Portable => tasks::<Portable, KERNEL>(memory, jobs, parts),
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 => tasks::<Vector<x86::Avx2, 4>, KERNEL>(memory, jobs, parts),
            #[cfg(target_arch = "x86_64")]
            Set::Avx512 => tasks::<Vector<x86::Avx512, 2>, KERNEL>(memory, jobs, parts),
        }
    }
}
