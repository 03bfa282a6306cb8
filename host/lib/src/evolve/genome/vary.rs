//! Mutation and crossover. Each change keeps the unit of the place that it changes.

use dsl::builtins::Kind;

use super::grow::{AVERAGES, Mutator};
use super::site::Site;
use super::unit::Unit;
use super::{ENTRIES, EXITS, Expr, Genome, Head, Param, SIZE, STOPS, call};

/// Functions that take the same arguments and give the same unit.
const INTERCHANGEABLE: [&[&str]; 6] = [
    &[">", "<", "crossover", "crossunder"],
    &["and", "or"],
    &AVERAGES,
    &["highest", "lowest"],
    &["bb_upper", "bb_lower"],
    &["keltner_upper", "keltner_lower"],
];

impl Mutator<'_> {
    /// One random change. If it changes nothing, the child is dropped later as already tried.
    pub fn mutate(&mut self) {
        match self.rng.below(24) {
            0..7 => self.tune(),
            7..10 => self.regrow(),
            10..12 => self.swap_function(),
            12..15 => {
                let test = self.test();
                self.join(&test)
            }
            15..18 => self.prune(),
            18..20 => self.change_exit(),
            20 => self.change_setting(),
            21 => self.change_sides(),
            22 => self.wrap(),
            _ => self.free_number(),
        };
    }

    /// Takes a part of `donor`, with the params and the `let`s that it reads.
    pub fn cross(&mut self, donor: &Genome) {
        let donor = self.genome.adopt(donor);
        match self.rng.below(6) {
            0..2 => self.graft(&donor),
            2..4 => {
                let entries = donor.branches().into_iter().filter(|site| {
                    ENTRIES.contains(&site.rule)
                        && site.unit == Unit::Test
                        && site.expr.is_portable()
                });
                self.rng.take(entries.collect()).and_then(|site| self.join(&site.expr))
            }
            // The donor's exits, stops and size.
            4 => {
                for rule in EXITS.into_iter().chain(STOPS).chain([SIZE]) {
                    if donor.rules[rule].is_some() || rule >= STOPS[0] {
                        self.genome.rules[rule].clone_from(&donor.rules[rule]);
                    }
                }
                Some(())
            }
            _ => self.rng.take(donor.sides()).map(|side| {
                for rule in [ENTRIES[side], EXITS[side]] {
                    self.genome.rules[rule].clone_from(&donor.rules[rule]);
                }
            }),
        };
    }

    fn replace(&mut self, site: &Site, new: Expr) -> Option<()> {
        match !site.expr.args.is_empty() && new.is_portable() && !self.rng.one_in(3) {
            true => self.genome.put_everywhere(site, &new),
            false => self.genome.put(site, new),
        }
        Some(())
    }

    fn tune(&mut self) -> Option<()> {
        let at = self.rng.take(self.genome.used_params())?;
        self.genome.params[at] = self.genome.params[at].tuned(self.rng);
        Some(())
    }

    fn regrow(&mut self) -> Option<()> {
        let site = self.rng.take(self.genome.branches())?;
        let new = self.branch(site.unit)?;
        self.replace(&site, new)
    }

    fn graft(&mut self, donor: &Genome) -> Option<()> {
        let site = self.rng.take(self.genome.branches())?;
        let takes_any = EXITS.contains(&site.rule) && !site.nested;
        let fits =
            |branch: &Site| branch.unit == site.unit && (takes_any || branch.expr.is_portable());
        let branch = self.rng.take(donor.branches().into_iter().filter(fits).collect())?;
        self.replace(&site, branch.expr)
    }

    fn swap_function(&mut self) -> Option<()> {
        let group =
            |expr: &Expr| INTERCHANGEABLE.into_iter().find(|group| group.contains(&expr.name()));
        let site = self.rng.take(self.genome.sites(|expr, unit, kind| {
            kind == Kind::Series && unit != Unit::Other && group(expr).is_some()
        }))?;
        let others = group(&site.expr)?.iter().filter(|&&name| name != site.expr.name());
        let head = Head::Call(self.rng.take(others.copied().collect())?);
        self.replace(&site, Expr { head, args: site.expr.args.clone() })
    }

    /// Makes an entry stricter, or less often an entry or an exit looser.
    fn join(&mut self, test: &Expr) -> Option<()> {
        let side = self.rng.take(self.genome.sides())?;
        let ways = [(ENTRIES, "and"), (ENTRIES, "and"), (ENTRIES, "or"), (EXITS, "or")];
        let (rules, how) = self.rng.pick(&ways);
        let both = !self.rng.one_in(4) && self.genome.rules[ENTRIES[1 - side]].is_some();
        let tests = [(side, test.clone())].into_iter();
        for (side, test) in tests.chain(both.then(|| (1 - side, test.mirrored()))) {
            let rule = &mut self.genome.rules[rules[side]];
            *rule = Some(match rule.take() {
                Some(old) => call(how, [old, test]),
                None => test,
            });
        }
        Some(())
    }

    /// Replaces a call with one of its arguments, or drops an exit or a setting.
    fn prune(&mut self) -> Option<()> {
        let operands = |site: &Site| -> Vec<Expr> {
            site.expr.bare().args.iter().filter(|arg| arg.unit() == site.unit).cloned().collect()
        };
        let mut sites = self.genome.branches();
        sites.retain(|site| site.expr.bare() == &site.expr && !operands(site).is_empty());
        let optional = EXITS.into_iter().chain(STOPS).chain([SIZE]);
        let rules: Vec<_> = optional.filter(|&rule| self.genome.rules[rule].is_some()).collect();
        if self.rng.below((sites.len() + rules.len()) as u64) < rules.len() as u64 {
            self.genome.rules[self.rng.take(rules)?] = None;
            return Some(());
        }
        let site = self.rng.take(sites)?;
        let operand = self.rng.take(operands(&site))?;
        self.replace(&site, operand)
    }

    fn change_exit(&mut self) -> Option<()> {
        let side = self.rng.take(self.genome.sides())?;
        self.genome.rules[EXITS[side]] = Some(self.exit(side));
        Some(())
    }

    fn change_setting(&mut self) -> Option<()> {
        let rule = self.rng.pick(&[STOPS[0], STOPS[1], STOPS[2], SIZE]);
        self.genome.rules[rule] = Some(self.setting(rule));
        Some(())
    }

    /// Mirrors a side, drops one, or bets the other way on the same signals.
    fn change_sides(&mut self) -> Option<()> {
        let side = self.rng.take(self.genome.sides())?;
        match self.rng.below(4) {
            0..2 => self.mirror(side),
            2 if self.genome.rules[ENTRIES[1 - side]].is_some() => {
                self.genome.rules[ENTRIES[side]] = None;
            }
            _ => [ENTRIES, EXITS].into_iter().for_each(|[a, b]| self.genome.rules.swap(a, b)),
        }
        Some(())
    }

    /// Delays a test, or smooths a series.
    fn wrap(&mut self) -> Option<()> {
        let mut sites = self.genome.branches();
        sites.retain(|site| !site.nested && site.expr.is_portable());
        let site = self.rng.take(sites)?;
        let new = match site.unit {
            Unit::Test => call("delay", [site.expr.clone(), self.param("lag", 1.0, 1.0, true)]),
            _ => call("ema", [site.expr.clone(), self.length()]),
        };
        self.replace(&site, new)
    }

    /// Makes a param of a number.
    fn free_number(&mut self) -> Option<()> {
        let positive = |expr: &Expr| match expr.head {
            Head::Number(bits) => Some(f32::from_bits(bits)).filter(|&number| number > 0.0),
            _ => None,
        };
        let site = self.rng.take(self.genome.sites(|expr, _, _| positive(expr).is_some()))?;
        let whole = matches!(site.kind, Kind::Length | Kind::Delay);
        let name = if whole { "length" } else { "factor" }.into();
        let param = Param { name, default: positive(&site.expr)?, range: None, whole };
        let param = param.tuned(self.rng);
        let new = self.add(param);
        self.genome.put(&site, new);
        Some(())
    }
}
