//! The places in a genome at which it can be changed.

use dsl::builtins::{self, Kind};

use super::unit::Unit;
use super::{COMPARISONS, Expr, Genome, Head};

pub(super) struct Site {
    pub rule: usize,
    /// Which argument to follow at each level.
    path: Vec<usize>,
    pub expr: Expr,
    pub unit: Unit,
    /// The kind of argument that the parent call takes here.
    pub kind: Kind,
    /// It is inside an indicator, a function or an `on`.
    pub nested: bool,
}

impl Genome {
    /// Every node that `wanted` accepts. A `let` and its value are two.
    pub(super) fn sites(&self, wanted: impl Fn(&Expr, Unit, Kind) -> bool) -> Vec<Site> {
        let roots =
            self.rules.iter().enumerate().filter_map(|(at, rule)| Some((at, rule.as_ref()?)));
        let mut open: Vec<_> =
            roots.map(|(rule, expr)| (rule, Vec::new(), expr, Kind::Series, false)).collect();
        let mut sites = Vec::new();
        while let Some((rule, path, expr, kind, nested)) = open.pop() {
            let function = builtins::find(expr.name());
            let nests =
                function.is_some() && !COMPARISONS.contains(&expr.name()) || expr.line().is_some();
            let inner = if let Head::Variable(_) = expr.head { Kind::Delay } else { kind };
            for (at, arg) in expr.args.iter().enumerate() {
                let own = function.filter(|_| kind == Kind::Series).map(|f| f.arguments[at].kind);
                let path = [&path[..], &[at]].concat();
                open.push((rule, path, arg, own.unwrap_or(inner), nested || nests));
            }
            let unit = expr.unit();
            if wanted(expr, unit, kind) {
                sites.push(Site { rule, path, expr: expr.clone(), unit, kind, nested });
            }
        }
        sites
    }

    /// The branches that may be exchanged for others of their unit.
    pub(super) fn branches(&self) -> Vec<Site> {
        self.sites(|_, unit, kind| {
            kind == Kind::Series && !matches!(unit, Unit::Fixed | Unit::Other)
        })
    }

    pub(super) fn put(&mut self, site: &Site, new: Expr) {
        if let Some(rule) = &mut self.rules[site.rule] {
            *site.path.iter().fold(rule, |expr, &at| &mut expr.args[at]) = new;
        }
    }

    /// Changes every copy of a branch, as editing a `let` would.
    pub(super) fn put_everywhere(&mut self, site: &Site, new: &Expr) {
        fn replace(expr: &mut Expr, old: &Expr, new: &Expr) {
            match expr == old {
                true => *expr = new.clone(),
                false => expr.args.iter_mut().for_each(|arg| replace(arg, old, new)),
            }
        }
        self.rules.iter_mut().flatten().for_each(|rule| replace(rule, &site.expr, new));
    }

    /// A copy of `donor` whose params and lines are this genome's too, so that its branches fit here.
    pub(super) fn adopt(&mut self, donor: &Self) -> Self {
        let (mut donor, params, lines) = (donor.clone(), self.params.len(), self.lines.len());
        let mut shift = |node: &mut Expr| match &mut node.head {
            Head::Param(at) => *at += params,
            Head::Variable(at) | Head::Function(at) => *at += lines,
            _ => {}
        };
        let roots = donor.rules.iter_mut().flatten().chain(&mut donor.requires);
        roots.for_each(|root| root.rewrite(&mut shift));
        for line in &mut donor.lines {
            line.owner += lines;
            let body = line.body.iter_mut().flat_map(|line| &mut line.exprs);
            line.exprs.iter_mut().chain(body).for_each(|expr| expr.rewrite(&mut shift));
        }
        self.lines.append(&mut donor.lines);
        self.params.append(&mut donor.params);
        self.requires.append(&mut donor.requires);
        self.timezone = self.timezone.take().or(donor.timezone.take());
        donor
    }
}
