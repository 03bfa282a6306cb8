//! Variables in the graph: their back edges, and what a fill changes.

use super::{Graph, Node, NodeId, TradeState, Variable};

/// How a node's value is restated after a fill, before the next close.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AfterFill {
    /// It keeps its value of the last close.
    Keeps,
    /// Trade state is read again, and an operation is applied to its restated inputs.
    Again,
    /// It takes the value that another node had at the last close.
    Takes(NodeId),
}

impl Graph {
    /// Adds a variable, and gives its node at the `var` line.
    pub fn declare(&mut self, start: NodeId) -> (Variable, NodeId) {
        let variable = Variable(self.lasts.len() as u32);
        let node = self.add(Node::Var { variable, start });
        self.lasts.push(node);
        (variable, node)
    }

    /// Adds a variable's next assignment. [`Self::propagate`] must follow the last of them all.
    pub fn assign(&mut self, variable: Variable, value: NodeId, when: NodeId) -> NodeId {
        let node = self.add(Node::Assign { before: self.last(variable), value, when });
        self.lasts[variable.index()] = node;
        node
    }

    /// Tells each node what it depends on through back edges, which were unknown when it was added.
    pub fn propagate(&mut self) {
        if self.lasts.is_empty() {
            return;
        }
        let mut users = vec![Vec::new(); self.entries.len()];
        for id in self.ids() {
            for input in self.node(id).inputs().into_iter().chain(self.carried(id)) {
                users[input.index()].push(id);
            }
        }
        let mut changed = self.lasts.clone();
        while let Some(input) = changed.pop() {
            let reads = self.entries[input.index()].reads;
            for &user in &users[input.index()] {
                let entry = &mut self.entries[user.index()];
                let grown = entry.reads.with(reads, &entry.node);
                if std::mem::replace(&mut entry.reads, grown) != grown {
                    changed.push(user);
                }
            }
        }
    }

    pub fn variables(&self) -> impl ExactSizeIterator<Item = Variable> + use<> {
        (0..self.lasts.len() as u32).map(Variable)
    }

    /// The node whose value a bar leaves in a variable.
    pub fn last(&self, variable: Variable) -> NodeId {
        self.lasts[variable.index()]
    }

    /// A node's back edge: the node whose values of earlier bars it reads, though that may come later.
    pub fn carried(&self, id: NodeId) -> Option<NodeId> {
        match *self.node(id) {
            Node::Var { variable, .. } | Node::Past { variable, .. } => Some(self.last(variable)),
            _ => None,
        }
    }

    /// How a node is restated after a fill that opens a trade.
    pub fn after_fill(&self, id: NodeId) -> AfterFill {
        match *self.node(id) {
            _ if !self.entries[id.index()].reads.fills => AfterFill::Keeps,
            Node::State(TradeState::Equity | TradeState::Positions) => AfterFill::Keeps,
            Node::Held(_, input) => AfterFill::Takes(input),
            Node::Var { variable, .. } => AfterFill::Takes(self.last(variable)),
            _ => AfterFill::Again,
        }
    }
}
