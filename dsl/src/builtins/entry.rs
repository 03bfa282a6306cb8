//! What the table's entries are written with.

use super::{Argument, Builtin, Definition, Kind};
use crate::graph::{Graph, NodeId};

pub const X: Argument = argument("x", Kind::Series);
pub const A: Argument = argument("a", Kind::Series);
pub const B: Argument = argument("b", Kind::Series);
pub const N: Argument = argument("n", Kind::Length);
pub const M: Argument = argument("m", Kind::Length);
pub const K: Argument = argument("k", Kind::Series);
pub const FAST: Argument = argument("fast", Kind::Length);
pub const SLOW: Argument = argument("slow", Kind::Length);
pub const SIGNAL: Argument = argument("signal", Kind::Length);
pub const BARS_AGO: Argument = argument("n", Kind::Delay);

pub const INTERVAL: Argument = argument("interval", Kind::Interval);
pub const C: Argument = argument("c", Kind::Series);

type Lower = fn(&mut Graph, &[NodeId]) -> NodeId;

pub const fn argument(name: &'static str, kind: Kind) -> Argument {
    Argument { name, kind }
}

pub const fn function(
    name: &'static str,
    arguments: &'static [Argument],
    help: &'static str,
    lower: Lower,
) -> Builtin {
    Builtin { name, arguments, reserved: false, help, definition: Definition::Nodes(lower) }
}

pub const fn reserved(name: &'static str, help: &'static str, lower: Lower) -> Builtin {
    Builtin { reserved: true, ..function(name, &[], help, lower) }
}

pub const fn shorthand(
    name: &'static str,
    arguments: &'static [Argument],
    help: &'static str,
    text: &'static str,
) -> Builtin {
    Builtin { name, arguments, reserved: false, help, definition: Definition::Shorthand(text) }
}
