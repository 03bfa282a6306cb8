//! The jobs of the market's windows, recurrences and filters.

use vm::code::action;
use vm::indicator::filter::tap_count;
use vm::indicator::recurrence::weight;
use vm::indicator::window::{level_bars, levels};
use vm::job::NONE;
use vm::kernel::Kernel;

use super::code::{Arguments, Code};
use super::field::{Field, fields};
use super::market::{Lagged, Market};
use super::table::{Made, Makes};
use crate::graph::{Binary, NodeId, Recurrence, Window};

/// The levels of summaries that the longest window reads.
const LEVELS: u32 = levels(crate::limits::MAX_LENGTH);

impl Market<'_> {
    pub fn window(&mut self, kind: Window, input: NodeId, length: NodeId) -> Made {
        let (input, length) = (self.unlagged(input), self.length(length));
        let (longest, bars) = (length.max(), self.table.bars);
        debug_assert!(levels(longest) <= LEVELS);
        self.table.series.reach(&input.id, longest.min(bars));
        let mut record = fields![kind as u32, &input.id, &length].to_vec();
        let mut below = input;
        for level in 0..levels(longest) {
            if level > 0 {
                self.table.series.reach(&below.id, level_bars(level).min(bars));
            }
            let summary = fields![kind as u32, level, &below.id];
            below = self.table.add(
                self.classifier,
                Kernel::Summarise,
                &summary,
                Makes::Series,
                below.stage,
            );
            self.table.series.reach(&below.id, longest.min(bars));
            record.push(below.id.clone());
        }
        let kernel = if kind == Window::Stddev { Kernel::SlideWide } else { Kernel::Slide };
        self.table.add(self.classifier, kernel, &record, Makes::Series, below.stage)
    }

    /// The words of a [`vm::job::Smoothing`].
    pub fn smoothing(&self, kind: Recurrence, inputs: &[NodeId], length: NodeId) -> [Field; 5] {
        let (first, length) = (self.formed(inputs.iter().copied()), self.length(length));
        let [low, high] = [0, 1].map(|half| length.map(|length| weight(kind, length)[half]));
        [(kind as u32).into(), first, length, low, high]
    }

    pub fn smooth(&mut self, kind: Recurrence, inputs: &[NodeId], length: NodeId) -> Made {
        let (mut record, mut after) = (self.smoothing(kind, inputs, length).to_vec(), 0);
        for index in 0..3 {
            let series = self.series(inputs[index.min(inputs.len() - 1)]).clone();
            record.extend(self.read(&series));
            after = after.max(series.made.stage);
        }
        self.table.add(self.classifier, Kernel::Smooth, &record, Makes::SeriesAndCarry, after)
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

    pub fn filter(&mut self, input: NodeId, shape: [NodeId; 3]) -> Made {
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
        let record = [input.id, steps.id, place, count];
        self.table.add(self.classifier, Kernel::Filter, &record, Makes::Series, steps.stage)
    }
}
