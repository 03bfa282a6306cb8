//! A sweep's heat map.

use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;
use warpsweep::Strategy;
use warpsweep::shards::Cells;

use crate::figures::Params;
use crate::output::table::json::Object;

/// Each cell shows the best row that has its values of the mapped params. That row is `fixed`,
/// then the cell's values on the axes, then its entry of each of `varying`.
#[derive(Serialize, ToSchema)]
pub struct Heat {
    params: Vec<String>,
    /// Rising. Past 256 values, or for random rows, each is the lowest of a group.
    axes: Vec<Vec<f32>>,
    /// The first param varies fastest. Null where no ranked row has a score.
    scores: Vec<Option<f64>>,
    fixed: Params,
    varying: BTreeMap<String, Vec<Option<f32>>>,
}

impl Heat {
    /// Lists a param for every cell only if neither an axis nor one value gives it.
    pub fn new(strategy: &Strategy, cells: &Cells) -> Self {
        let (names, across) = (strategy.params(), cells.axes[0].len());
        let (mut fixed, mut varying) = (Vec::new(), BTreeMap::new());
        for (place, &name) in names.iter().enumerate() {
            let values: Vec<_> =
                (0..cells.scores.len()).map(|cell| Some(cells.row(cell)?[place])).collect();
            let Some(&first) = values.iter().flatten().next() else { continue };
            let axis = cells.places.iter().position(|&mapped| mapped == place);
            let implied = |cell: usize| {
                axis.map_or(first, |axis| cells.axes[axis][[cell % across, cell / across][axis]])
            };
            if values
                .iter()
                .enumerate()
                .any(|(cell, value)| value.is_some_and(|value| value != implied(cell)))
            {
                varying.insert(name.into(), values);
            } else if axis.is_none() {
                fixed.push((name.into(), first));
            }
        }
        let params = cells.places.iter().map(|&place| names[place].into()).collect();
        let (axes, scores) = (cells.axes.clone(), cells.scores.clone());
        Self { params, axes, scores, fixed: Params(Object(fixed)), varying }
    }
}
