//! Mutation and crossover. Each change keeps the unit of the place that it changes.

use dsl::builtins::Kind;

use super::grow::{AVERAGES, Grower};
use super::site::Site;
use super::unit::Unit;
use super::{ENTRIES, EXITS, Expr, Genome, Head, Knob, SIZE, STOPS, call};

/// Functions that take the same arguments and give the same unit.
const KIN: [&[&str]; 6] = [
    &[">", "<", "crossover", "crossunder"],
    &["and", "or"],
    &AVERAGES,
    &["highest", "lowest"],
    &["bb_upper", "bb_lower"],
    &["keltner_upper", "keltner_lower"],
];

impl Grower<'_> {
    /// One random change. It may find nothing to change, and the child is then a known one.
    pub fn mutate(&mut self) {
        match self.dice.below(24) {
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
        match self.dice.below(6) {
            0..2 => self.graft(&donor),
            2..4 => {
                let entries = donor.branches().into_iter().filter(|site| {
                    ENTRIES.contains(&site.rule)
                        && site.unit == Unit::Test
                        && site.expr.is_portable()
                });
                self.dice.take(entries.collect()).and_then(|site| self.join(&site.expr))
            }
            // Its ways out and its size.
            4 => {
                for rule in EXITS.into_iter().chain(STOPS).chain([SIZE]) {
                    if donor.rules[rule].is_some() || rule >= STOPS[0] {
                        self.genome.rules[rule].clone_from(&donor.rules[rule]);
                    }
                }
                Some(())
            }
            _ => self.side_of(&donor).map(|side| {
                for rule in [ENTRIES[side], EXITS[side]] {
                    self.genome.rules[rule].clone_from(&donor.rules[rule]);
                }
            }),
        };
    }

    fn side_of(&mut self, genome: &Genome) -> Option<usize> {
        self.dice.take((0..2).filter(|&side| genome.rules[ENTRIES[side]].is_some()).collect())
    }

    fn own_side(&mut self) -> Option<usize> {
        let rules = &self.genome.rules;
        self.dice.take((0..2).filter(|&side| rules[ENTRIES[side]].is_some()).collect())
    }

    fn replace(&mut self, site: &Site, new: Expr) -> Option<()> {
        match !site.expr.args.is_empty() && new.is_portable() && !self.dice.one_in(3) {
            true => self.genome.put_everywhere(site, &new),
            false => self.genome.put(site, new),
        }
        Some(())
    }

    fn tune(&mut self) -> Option<()> {
        let at = self.dice.take(self.genome.used_knobs())?;
        self.genome.knobs[at] = self.genome.knobs[at].tuned(self.dice);
        Some(())
    }

    fn regrow(&mut self) -> Option<()> {
        let site = self.dice.take(self.genome.branches())?;
        let new = self.branch(site.unit)?;
        self.replace(&site, new)
    }

    fn graft(&mut self, donor: &Genome) -> Option<()> {
        let site = self.dice.take(self.genome.branches())?;
        let takes_any = EXITS.contains(&site.rule) && !site.nested;
        let fits = |gift: &Site| gift.unit == site.unit && (takes_any || gift.expr.is_portable());
        let gift = self.dice.take(donor.branches().into_iter().filter(fits).collect())?;
        self.replace(&site, gift.expr)
    }

    fn swap_function(&mut self) -> Option<()> {
        let kin = |expr: &Expr| KIN.into_iter().find(|kin| kin.contains(&expr.name()));
        let site = self.dice.take(self.genome.sites(|expr, unit, kind| {
            kind == Kind::Series && unit != Unit::Other && kin(expr).is_some()
        }))?;
        let others = kin(&site.expr)?.iter().filter(|&&name| name != site.expr.name());
        let head = Head::Call(self.dice.take(others.copied().collect())?);
        self.replace(&site, Expr { head, args: site.expr.args.clone() })
    }

    /// Makes an entry stricter, or less often an entry or an exit looser.
    fn join(&mut self, test: &Expr) -> Option<()> {
        let side = self.own_side()?;
        let ways = [(ENTRIES, "and"), (ENTRIES, "and"), (ENTRIES, "or"), (EXITS, "or")];
        let (rules, how) = self.dice.pick(&ways);
        let both = !self.dice.one_in(4) && self.genome.rules[ENTRIES[1 - side]].is_some();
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

    /// Puts an argument in the place of its user, or drops an exit or a setting.
    fn prune(&mut self) -> Option<()> {
        let heirs = |site: &Site| -> Vec<Expr> {
            site.expr.bare().args.iter().filter(|arg| arg.unit() == site.unit).cloned().collect()
        };
        let mut sites = self.genome.branches();
        sites.retain(|site| site.expr.bare() == &site.expr && !heirs(site).is_empty());
        let optional = EXITS.into_iter().chain(STOPS).chain([SIZE]);
        let rules: Vec<_> = optional.filter(|&rule| self.genome.rules[rule].is_some()).collect();
        if self.dice.below((sites.len() + rules.len()) as u64) < rules.len() as u64 {
            self.genome.rules[self.dice.take(rules)?] = None;
            return Some(());
        }
        let site = self.dice.take(sites)?;
        let heir = self.dice.take(heirs(&site))?;
        self.replace(&site, heir)
    }

    fn change_exit(&mut self) -> Option<()> {
        let side = self.own_side()?;
        self.genome.rules[EXITS[side]] = Some(self.exit(side));
        Some(())
    }

    fn change_setting(&mut self) -> Option<()> {
        let rule = self.dice.pick(&[STOPS[0], STOPS[1], STOPS[2], SIZE]);
        self.genome.rules[rule] = Some(self.setting(rule));
        Some(())
    }

    /// Mirrors a side, drops one, or bets the other way on the same signals.
    fn change_sides(&mut self) -> Option<()> {
        let side = self.own_side()?;
        match self.dice.below(4) {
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
        let site = self.dice.take(sites)?;
        let new = match site.unit {
            Unit::Test => call("delay", [site.expr.clone(), self.knob("lag", 1.0, 1.0, true)]),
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
        let site = self.dice.take(self.genome.sites(|expr, _, _| positive(expr).is_some()))?;
        let whole = matches!(site.kind, Kind::Length | Kind::Delay);
        let name = if whole { "length" } else { "factor" }.into();
        let knob = Knob { name, default: positive(&site.expr)?, range: None, whole };
        let knob = knob.tuned(self.dice);
        let new = self.add(knob);
        self.genome.put(&site, new);
        Some(())
    }
}
