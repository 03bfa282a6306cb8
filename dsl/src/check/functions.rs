//! `def`, and the writing out of a function's body at each call.
//!
//! A body is first tried with unknown arguments. That finds its own errors once, and the size that a
//! call comes to, so a call that is too large is refused before any of it is written out.

use super::expression::{Given, miscount};
use super::longer::misplaced_text;
use super::lower::Lowering;
use super::names::Meaning;
use crate::diagnostic::{Diagnostic, Span};
use crate::graph::NodeId;
use crate::limits::{MAX_NESTING, MAX_WRITTEN_OUT};
use crate::syntax::{ExprKind, Function, StatementKind};
use crate::words::{clip, thousands};

/// A function with no errors of its own.
#[derive(Clone, Copy)]
pub(super) struct Callable<'a> {
    function: &'a Function,
    extent: Extent,
}

/// What a call comes to, with the calls inside it.
#[derive(Clone, Copy, Default)]
struct Extent {
    /// Values and operations.
    size: usize,
    /// Calls within calls.
    depth: usize,
}

#[derive(Default)]
pub(super) struct Calls<'a> {
    /// What the calls come to in the body that is being tried.
    trial: Option<Extent>,
    /// That body calls a function which has an error.
    unsound: bool,
    /// The outermost call that is being written out.
    site: Option<Site<'a>>,
    /// The size of all calls so far.
    written: usize,
}

struct Site<'a> {
    span: Span,
    name: &'a str,
    reported: bool,
}

impl Calls<'_> {
    pub fn is_trial(&self) -> bool {
        self.trial.is_some()
    }

    /// Where to report a fault at `span`. Inside a call, it is the arguments' doing.
    pub fn place(&self, span: Span) -> Span {
        self.site.as_ref().map_or(span, |site| site.span)
    }
}

impl<'a> Lowering<'a> {
    pub fn function(&mut self, function: &'a Function) {
        let errors = self.errors.count();
        (self.calls.trial, self.calls.unsound) = (Some(Extent::default()), false);
        self.body(function, &vec![None; function.arguments.len()]);
        let inner = self.calls.trial.take().unwrap_or_default();

        let roots = function.body.iter().flat_map(|line| match line.kind {
            StatementKind::Let { value, .. } | StatementKind::Var { start: value, .. } => {
                [Some(value), None]
            }
            StatementKind::Assign { value, when, .. } => [Some(value), when],
            _ => [None; 2],
        });
        let roots = roots.flatten().chain([function.result]);
        let own: usize = roots.map(|root| self.tree.parts(root).len()).sum();
        let extent = Extent { size: inner.size.saturating_add(own), depth: inner.depth + 1 };
        if extent.depth > MAX_NESTING {
            let message = format!("functions call each other more than {MAX_NESTING} deep");
            self.errors.push(Diagnostic::error(function.name.span, message));
        }
        let sound = self.errors.count() == errors && !self.calls.unsound;
        let callable = sound.then_some(Callable { function, extent });
        self.names.define_function(&function.name, callable, &mut self.errors);
    }

    pub fn write_out(
        &mut self,
        own: Option<Callable<'a>>,
        given: &[Given],
        span: Span,
    ) -> Option<NodeId> {
        self.calls.unsound |= own.is_none();
        let Callable { function, extent } = own?;
        let (name, wanted) = (&function.name.text, function.arguments.len());
        if given.len() != wanted {
            self.report(miscount(&clip(name), wanted, given.len(), &function.signature(), span));
            return None;
        }
        if let Some((text, _)) = given.first().filter(|x| matches!(x.0.kind, ExprKind::Text(_))) {
            self.report(misplaced_text(&clip(name), text.span));
            return None;
        }
        if let Some(all) = &mut self.calls.trial {
            all.size = all.size.saturating_add(extent.size);
            all.depth = all.depth.max(extent.depth);
            return None;
        }
        let arguments: Vec<_> = given.iter().map(|&(_, node)| node).collect();
        if self.calls.site.is_some() {
            return self.body(function, &arguments);
        }
        self.make_room(extent.size, span)?;
        self.calls.site = Some(Site { span, name, reported: false });
        let node = self.body(function, &arguments);
        self.calls.site = None;
        node
    }

    /// Reports an error that a function's arguments may have caused: at its call, and only once.
    pub fn report(&mut self, error: Diagnostic) {
        let Some(site) = &mut self.calls.site else { return self.errors.push(error) };
        if !std::mem::replace(&mut site.reported, true) {
            self.errors.push_with(|| {
                let (line, _) = error.span.position(&self.program.source);
                let message =
                    format!("in `{}`, on line {line}: {}", clip(site.name), error.message);
                Diagnostic { span: site.span, message, replacement: None, ..error }
            });
        }
    }

    fn make_room(&mut self, size: usize, call: Span) -> Option<()> {
        let had_room = self.calls.written <= MAX_WRITTEN_OUT;
        self.calls.written = self.calls.written.saturating_add(size);
        let fits = self.calls.written <= MAX_WRITTEN_OUT;
        if had_room && !fits {
            let message = format!(
                "with this call, the functions come to over {} values and operations once written out",
                thousands(MAX_WRITTEN_OUT as u64)
            );
            self.errors.push(
                Diagnostic::error(call, message)
                    .help("each call is a copy of its body, so name a repeated call with `let`"),
            );
        }
        fits.then_some(())
    }

    fn body(&mut self, function: &'a Function, arguments: &[Option<NodeId>]) -> Option<NodeId> {
        self.names.enter(function);
        for (name, &node) in function.arguments.iter().zip(arguments) {
            self.names.define(name, Meaning::Value(node), &mut self.errors);
        }
        function.body.iter().for_each(|line| self.statement(line));
        let node = self.expression(function.result);
        self.names.leave();
        node
    }
}
