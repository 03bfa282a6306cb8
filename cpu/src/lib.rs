//! The `vm`'s kernels compiled for the CPU, once for each set of vector instructions.
// Lanes are indexed as in the kernels.
#![allow(clippy::needless_range_loop)]

mod portable;
mod vector;
#[cfg(target_arch = "x86_64")]
mod x86;

use core::ops::Range;

use vector::Vector;
use vm::kernel::{Kernel, task};
use vm::memory::Memory;

/// Lanes that need no particular instructions.
pub type Portable = Vector<portable::Plain, 8>;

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

/// Declares a function that runs tasks of one kernel. The kernel is inlined into it, which is how
/// it comes to be compiled with the function's instructions.
macro_rules! tasks {
    ($(#[$features:meta])* $set:ident: $name:ident<$lanes:ty>) => {
        $(#[$features])*
        #[inline(never)]
        pub fn $set(memory: &Memory, jobs: Range<u32>, parts: Range<u32>) {
            // A copy, which the kernel's stores cannot alias.
            let memory = *memory;
            for job in jobs {
                for part in parts.clone() {
                    task::$name::<$lanes>(&memory, job, part);
                }
            }
        }
    };
}

/// A module is a codegen unit, so kernels compile in parallel, and an edit rebuilds only its own.
macro_rules! kernels {
    ($($kernel:ident $name:ident,)*) => {
        $(mod $name {
            use super::*;

            tasks!(portable: $name<Portable>);
            #[cfg(target_arch = "x86_64")]
            x86::with_avx2!(tasks avx2: $name<Vector<x86::Avx2, 4>>);
            #[cfg(target_arch = "x86_64")]
            x86::with_avx512!(tasks avx512: $name<Vector<x86::Avx512, 2>>);
        })*

        impl Instructions {
            /// Runs the given parts of the given jobs.
            pub fn run(self, kernel: Kernel, memory: &Memory, jobs: Range<u32>, parts: Range<u32>) {
                let tasks: unsafe fn(&Memory, Range<u32>, Range<u32>) = match (kernel, self.0) {$(
                    (Kernel::$kernel, Set::Portable) => $name::portable,
                    #[cfg(target_arch = "x86_64")]
                    (Kernel::$kernel, Set::Avx2) => $name::avx2,
                    #[cfg(target_arch = "x86_64")]
                    (Kernel::$kernel, Set::Avx512) => $name::avx512,
                )*};
                // SAFETY: a set is only made where its instructions were detected.
                unsafe { tasks(memory, jobs, parts) }
            }
        }
    };
}
vm::with_kernels!(kernels);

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
}
