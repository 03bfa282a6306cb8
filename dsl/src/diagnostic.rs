//! Errors and warnings about source text: structured for an editor, rendered for a terminal.

use std::fmt;
use std::ops::{Deref, Range};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

/// Past this many, diagnostics are only counted.
const MAX_KEPT: usize = 20;

/// A stretch of the source, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    /// From this span's start to the end of `last`.
    pub fn to(self, last: Self) -> Self {
        Self::new(self.start, last.end)
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    pub fn of(self, source: &str) -> &str {
        &source[self.range()]
    }

    /// The line and the column, in characters, at which the span starts. Both count from 1.
    pub fn position(self, source: &str) -> (usize, usize) {
        let before = &source[..self.start];
        let line_start = before.rfind('\n').map_or(0, |at| at + 1);
        (before.matches('\n').count() + 1, before[line_start..].chars().count() + 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub span: Span,
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// Text that probably belongs in place of the span.
    pub replacement: Option<String>,
}

impl Diagnostic {
    pub(crate) fn error(span: Span, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { severity: Severity::Error, span, message, help: None, replacement: None }
    }

    pub(crate) fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(span, message) }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub(crate) fn suggest(self, meant: &str) -> Self {
        Self {
            replacement: Some(meant.to_owned()),
            ..self.help(format!("did you mean `{meant}`?"))
        }
    }
}

/// The diagnostics of one source, in the order of their places. It derefs to a slice of them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostics {
    source: String,
    kept: Vec<Diagnostic>,
    omitted: usize,
}

impl Diagnostics {
    pub(crate) fn new(source: &str) -> Self {
        Self { source: source.to_owned(), ..Self::default() }
    }

    pub(crate) fn one(source: &str, diagnostic: Diagnostic) -> Self {
        Self { kept: vec![diagnostic], ..Self::new(source) }
    }

    pub(crate) fn push(&mut self, diagnostic: Diagnostic) {
        self.push_with(|| diagnostic);
    }

    /// For a diagnostic that is costly to word, such as one that searches every name.
    pub(crate) fn push_with(&mut self, make: impl FnOnce() -> Diagnostic) {
        if self.kept.len() == MAX_KEPT {
            self.omitted += 1;
            return;
        }
        let diagnostic = make();
        let place = self.kept.partition_point(|kept| kept.span.start <= diagnostic.span.start);
        self.kept.insert(place, diagnostic);
    }

    /// With those that are omitted.
    pub(crate) fn count(&self) -> usize {
        self.kept.len() + self.omitted
    }

    /// The text that the spans refer to.
    pub fn text(&self) -> &str {
        &self.source
    }

    /// How many more there were than are kept.
    pub fn omitted(&self) -> usize {
        self.omitted
    }

    /// Each with its line, a caret and its advice. `path` names the source.
    pub fn render(&self, path: &str, colour: bool) -> String {
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        let render = |diagnostic: &Diagnostic| {
            let level = match diagnostic.severity {
                Severity::Error => Level::ERROR,
                Severity::Warning => Level::WARNING,
            };
            let mut group = Group::with_title(level.primary_title(&diagnostic.message));
            if !self.source.is_empty() {
                let caret = AnnotationKind::Primary.span(diagnostic.span.range());
                group = group.element(Snippet::source(&self.source).path(path).annotation(caret));
            }
            if let Some(help) = &diagnostic.help {
                group = group.element(Level::HELP.message(help));
            }
            renderer.render(&[group])
        };
        let mut parts: Vec<String> = self.kept.iter().map(render).collect();
        if self.omitted > 0 {
            parts.push(format!("and {} more", self.omitted));
        }
        parts.join("\n\n")
    }
}

impl Deref for Diagnostics {
    type Target = [Diagnostic];

    fn deref(&self) -> &[Diagnostic] {
        &self.kept
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render("strategy", false))
    }
}

impl std::error::Error for Diagnostics {}
