//! The jobs of the market's windows, recurrences, paths and filters.

use vm::code::action;
use vm::indicator::filter::tap_count;
use vm::indicator::recurrence::weight;
use vm::indicator::window::{level_bars, levels};
use vm::job::NONE;
use vm::kernel::Kernel;

use super::{Lagged, Market};
use crate::graph::{Binary, NodeId, Path, Recurrence, Window};
use crate::plan::code::{Arguments, Code};
use crate::plan::field::{Field, fields};
use crate::plan::table::{Makes, Output};

/// The levels of summaries that the longest window reads.
const LEVELS: u32 = levels(crate::limits::MAX_LENGTH);

impl Market<'_> {
    /// A window with one input has it twice.
    pub fn window(&mut self, kind: Window, inputs: [NodeId; 2], length: NodeId) -> Output {
        let first = self.unlagged(inputs[0]);
        let second = if inputs[0] == inputs[1] { first.clone() } else { self.unlagged(inputs[1]) };
        let length = self.length(length);
        let (longest, bars) = (length.max(), self.table.bars);
        debug_assert!(levels(longest) <= LEVELS);
        let mut stage = first.stage.max(second.stage);
        let mut below = [first.id, second.id];
        below.iter().for_each(|input| self.table.series.reach(input, longest.min(bars)));
        let mut record = fields![kind as u32, &below[0], &below[1], &length].to_vec();
        for level in 0..if kind == Window::Cci { 0 } else { levels(longest) } {
            if level > 0 {
                self.table.series.reach(&below[0], level_bars(level).min(bars));
            }
            let summary = fields![kind.summarised_as() as u32, level, &below[0], &below[1]];
            let basic = Window::is_basic(summary[0].at(0));
            let kernel = if basic { Kernel::Summarise } else { Kernel::SummariseMore };
            let made = self.table.add(self.classifier, kernel, &summary, Makes::Series, stage);
            self.table.series.reach(&made.id, longest.min(bars));
            record.push(made.id.clone());
            (below, stage) = ([made.id.clone(), made.id], made.stage);
        }
        let kernel = match kind {
            Window::Stddev => Kernel::SlideWide,
            Window::Cci => Kernel::Cci,
            _ if Window::is_basic(kind as u32) => Kernel::Slide,
            _ => Kernel::SlideMore,
        };
        self.table.weigh(stage + 1, kernel, if kind == Window::Cci { longest } else { 0 });
        self.table.add(self.classifier, kernel, &record, Makes::Series, stage)
    }

    pub fn follow(&mut self, kind: Path, inputs: &[NodeId], settings: &[NodeId]) -> Output {
        let mut record = vec![(kind as u32).into(), self.formed(inputs.iter().copied())];
        record.extend(
            [0, 1].map(|at| settings.get(at).map_or(0.into(), |&id| self.fixed(id).clone())),
        );
        let inputs = [0, 1, 2].map(|at| self.unlagged(inputs[at.min(inputs.len() - 1)]));
        let after = inputs.iter().fold(0, |after, input| input.stage.max(after));
        record.extend(inputs.map(|input| input.id));
        self.table.add(self.classifier, Kernel::Follow, &record, Makes::SeriesAndCarry, after)
    }

    /// The words of a [`vm::job::Smoothing`].
    pub fn smoothing(&self, kind: Recurrence, inputs: &[NodeId], length: NodeId) -> [Field; 5] {
        let (first, length) = (self.formed(inputs.iter().copied()), self.length(length));
        let [low, high] = [0, 1].map(|half| length.map(|length| weight(kind, length)[half]));
        [(kind as u32).into(), first, length, low, high]
    }

    pub fn smooth(&mut self, kind: Recurrence, inputs: &[NodeId], length: NodeId) -> Output {
        let (mut record, mut after) = (self.smoothing(kind, inputs, length).to_vec(), 0);
        for index in 0..3 {
            let series = self.series(inputs[index.min(inputs.len() - 1)]).clone();
            record.extend(self.read(&series));
            after = after.max(series.made.stage);
        }
        let kernel = if kind.is_scan() { Kernel::Scan } else { Kernel::Smooth };
        self.table.add(self.classifier, kernel, &record, Makes::SeriesAndCarry, after)
    }

    /// The words of a [`vm::job::Taps`], from the nodes of `alma`'s length, offset and sigma.
    pub fn taps(&mut self, [length, offset, sigma]: [NodeId; 3]) -> [Field; 2] {
        let shape = [self.length(length), self.fixed(offset).clone(), self.fixed(sigma).clone()];
        let classes = self.classifier.of(shape.iter().fold(0, |all, field| all | field.params()));
        let mut places = vec![NONE; classes.count()];
        for (class, place) in places.iter_mut().enumerate() {
            *place =
                self.table.taps(shape.each_ref().map(|field| field.at(classes.first_row(class))));
        }
        [Field::new(classes, places), shape[0].map(tap_count)]
    }

    pub fn filter(&mut self, input: NodeId, shape: [NodeId; 3]) -> Output {
        let input = self.unlagged(input);
        let (mut code, mut arguments) = (Code::default(), Arguments::default());
        let [now, before] = [0, 1].map(|lag| {
            self.series_operand(&Lagged { made: input.clone(), lag: lag.into() }, &mut arguments)
        });
        let step = code.binary(Binary::Sub, now, before);
        code.end(action::END, &[step]);
        let steps = self.formula(&code, arguments, Makes::Series);

        let [place, count] = self.taps(shape);
        self.table.series.reach(&steps.id, count.max());
        self.table.weigh(steps.stage + 1, Kernel::Filter, count.max());
        let record = [input.id, steps.id, place, count];
        self.table.add(self.classifier, Kernel::Filter, &record, Makes::Series, steps.stage)
    }
}
