//! Orders rows so that those which step together trade alike and read the same series.
//!
//! A warp pays for each bar on which any of its rows fills, so rows that fill on the same bars
//! cost as one.

use vm::LANES;

use crate::plan::classes::Classifier;

/// The most params that are sorted by. More would leave none of them close.
const AXES: usize = 6;

/// The rows in the order in which to group them: by the masks that `choosing` params choose, where
/// those fill groups, and then along a Z-order curve through the `params`.
pub fn order(classifier: &Classifier, rows: usize, params: u32, choosing: u32) -> Vec<u32> {
    let classes = classifier.of(choosing);
    let major = classes.count() * LANES as usize <= rows;
    let (classes, params) =
        if major { (classes, params & !choosing) } else { (classifier.of(0), params) };
    let axes =
        (0..u32::BITS as usize).filter(|param| params >> param & 1 != 0).filter_map(|param| {
            let value = classifier.param(param);
            let span = |(lo, hi): (f32, f32), row| (lo.min(value(row)), hi.max(value(row)));
            let (lo, hi) = (0..rows).fold((f32::MAX, f32::MIN), span);
            (lo < hi).then_some((value, lo, hi))
        });
    let axes: Vec<_> = axes.take(AXES).collect();

    // About as many cells as rows, so that one counting pass sorts them.
    let bits = ((rows / classes.count()).ilog2() + 1).min(20) / axes.len().max(1) as u32;
    let bits = if axes.is_empty() { 0 } else { bits.clamp(1, 10) };
    let width = axes.len() as u32;
    let spaced = |step: u32| (0..bits).map(|bit| (step >> bit & 1) << (bit * width)).sum::<u32>();
    let spaced: Vec<_> = (0..1 << bits).map(spaced).collect();
    let mut cells: Vec<_> =
        (0..rows).map(|row| (classes.of_row(row) as u32) << (bits * width)).collect();
    for (axis, (value, lo, hi)) in axes.into_iter().enumerate() {
        let scale = spaced.len() as f32 / (hi - lo);
        for (row, cell) in cells.iter_mut().enumerate() {
            let step = (((value(row) - lo) * scale) as usize).min(spaced.len() - 1);
            *cell |= spaced[step] << (width - 1 - axis as u32);
        }
    }
    let mut order = vec![0; rows];
    crate::plan::queue::sort_by_cell(
        0..rows as u32,
        &cells,
        classes.count() << (bits * width),
        &mut order,
    );
    order
}
