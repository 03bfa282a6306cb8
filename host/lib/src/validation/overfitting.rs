//! The probability of backtest overfitting (Bailey, Borwein, López de Prado and Zhu).
//!
//! For each way to choose half of the blocks, the row with the best Sharpe ratio on them is ranked
//! on the other half. The figure is the share of choices in which it falls to the middle or below.

use rayon::prelude::*;

use super::returns::PowerSums;

/// There are 12,870 ways to choose half of 16.
const MAX_BLOCKS: usize = 16;
const MIN_BLOCKS: usize = 4;
const MIN_RETURNS_A_BLOCK: usize = 2;

/// How many blocks to cut so many returns into, if they are enough.
pub(super) fn blocks_for(returns: usize) -> Option<usize> {
    let blocks = (returns / MIN_RETURNS_A_BLOCK / 2 * 2).min(MAX_BLOCKS);
    (blocks >= MIN_BLOCKS).then_some(blocks)
}

/// A count, a sum and a sum of squares.
type Sums = [f64; 3];

/// Each row has the same even number of blocks. Rows that are all alike leave nothing to choose.
pub(super) fn probability(rows: &[&[PowerSums]]) -> Option<f64> {
    rows.iter().find(|row| **row != rows[0])?;
    let (blocks, half) = (rows[0].len(), rows[0].len() / 2);
    // Any choice is some early blocks and some late ones, so it takes one addition a row.
    let [early, late] = [0, half].map(|first| subset_sums(rows, first, half));
    let keys = |choice: usize| -> Vec<f64> {
        let pairs = early[choice % (1 << half)].iter().zip(&late[choice >> half]);
        pairs.map(|(a, b)| sharpe_key([a[0] + b[0], a[1] + b[1], a[2] + b[2]])).collect()
    };
    // Only choices without the last block: each is tried both ways round with its complement.
    let choices: Vec<usize> =
        (0..1 << (blocks - 1)).filter(|&c: &usize| c.count_ones() as usize == half).collect();
    let falls = choices.par_iter().with_min_len(64).map(|&choice| {
        let (these, those) = (keys(choice), keys(choice ^ ((1 << blocks) - 1)));
        usize::from(winner_falls(&these, &those)) + usize::from(winner_falls(&those, &these))
    });
    Some(falls.sum::<usize>() as f64 / (2 * choices.len()) as f64)
}

/// For each subset of `count` blocks from `first` on, each row's sums over it.
fn subset_sums(rows: &[&[PowerSums]], first: usize, count: usize) -> Vec<Vec<Sums>> {
    let mut subsets = vec![vec![[0.0; 3]; rows.len()]];
    for subset in 1usize..1 << count {
        let block = first + subset.trailing_zeros() as usize;
        let with_block = subsets[subset & (subset - 1)].iter().zip(rows).map(|(rest, row)| {
            let PowerSums { count, sums } = row[block];
            [rest[0] + count, rest[1] + sums[0], rest[2] + sums[1]]
        });
        subsets.push(with_block.collect());
    }
    subsets
}

/// Rises with the Sharpe ratio, for a given count. A row that sat idle has 0.
#[inline]
fn sharpe_key([count, sum, squares]: Sums) -> f64 {
    let sharpe_key = sum * sum.abs() / (count * squares);
    if sharpe_key.is_nan() { 0.0 } else { sharpe_key }
}

fn winner_falls(train: &[f64], test: &[f64]) -> bool {
    let mut winner = 0;
    for row in 1..train.len() {
        winner = if train[row] > train[winner] { row } else { winner };
    }
    // With ties at their mean rank r, this is r / (N + 1) <= 1 / 2.
    let (own, mut lead) = (test[winner], 0);
    for &other in test {
        lead += i32::from(other < own) - i32::from(other > own);
    }
    lead <= 0
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each block has the returns `m + 1` and `m - 1`.
    fn of_means(rows: &[[i32; 4]]) -> Option<f64> {
        let block =
            |m: i32| PowerSums { count: 2.0, sums: [2 * m, 2 * m * m + 2, 0, 0].map(f64::from) };
        let rows: Vec<_> = rows.iter().map(|means| means.map(block)).collect();
        probability(&rows.iter().map(|row| &row[..]).collect::<Vec<_>>())
    }

    #[test]
    fn the_exact_case() {
        let rows = [[0, -2, 1, 0], [2, 0, -3, 5], [2, -2, -2, -3], [5, 4, 4, -1]];
        assert_eq!(of_means(&rows), Some(1.0 / 3.0));
    }

    #[test]
    fn a_steady_winner_never_falls_and_one_that_trades_places_always_does() {
        assert_eq!(of_means(&[[0; 4], [1; 4], [-1; 4]]), Some(0.0));
        assert_eq!(of_means(&[[3, -1, -1, -1], [-3, 1, 1, 1]]), Some(1.0));
        assert_eq!(of_means(&[[1, 2, 3, 4]; 3]), None);
    }

    #[test]
    fn short_histories_get_fewer_blocks_or_none() {
        assert_eq!([7, 8, 15, 99].map(blocks_for), [None, Some(4), Some(6), Some(16)]);
    }
}
