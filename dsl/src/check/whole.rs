//! Finds the params that are only ever a length or a delay.

use crate::builtins::Kind;
use crate::graph::Node;
use crate::program::Param;

/// How the params have been used so far, a bit each.
#[derive(Clone, Copy, Default)]
pub(super) struct Uses {
    as_length: u32,
    otherwise: u32,
}

impl Uses {
    pub fn note(&mut self, node: &Node, kind: Kind) {
        match (node, kind) {
            (Node::Param(index), Kind::Length | Kind::Delay) => self.as_length |= 1 << index,
            (Node::Param(index), _) => self.otherwise |= 1 << index,
            _ => {}
        }
    }

    /// Sets [`Param::whole`].
    pub fn mark(self, params: &mut [Param]) {
        for (index, param) in params.iter_mut().enumerate().take(u32::BITS as usize) {
            param.whole = (self.as_length & !self.otherwise) >> index & 1 == 1;
        }
    }
}
